import type { Part } from "@/lib/model/parts";

/** A file to download: its text, or the digest of a file that is stored. */
export type ArtifactFile = { name: string } & ({ text: string } | { digest: string });

const EXTENSIONS = new Map([
  ["text/csv", ".csv"],
  ["text/markdown", ".md"],
  ["application/json", ".json"],
]);
const MAX_STEM_BYTES = 200;
/** Windows takes these for devices, whatever their extension. */
const DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

const extensionOf = (name: string): string => /\.\w{1,8}$/.exec(name)?.[0] ?? "";
const stemOf = (name: string): string => name.slice(0, name.length - extensionOf(name).length);
const extensionFor = (mediaType = ""): string =>
  EXTENSIONS.get(mediaType.replace(/;.*/s, "").trim().toLowerCase()) ?? "";
const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** A name with no extension gets that of its media type, so that the right program opens the file. */
export function withExtension(name: string, mediaType?: string): string {
  return extensionOf(name) ? name : name + extensionFor(mediaType);
}

/** All that an artifact holds, as files: each text, each stored file, the data that has no name, and the links. */
export function filesOf(
  artifactName: string,
  parts: Part[],
  storedAt: (url: string) => string | null,
): ArtifactFile[] {
  const files: ArtifactFile[] = [];
  const data: unknown[] = [];
  const links: string[] = [];
  /** Only the first file that has no name of its own can be what the artifact's extension says. */
  let unnamed = 0;
  const nameFor = (extension: string): string =>
    unnamed++ === 0 && extensionOf(artifactName) ? artifactName : stemOf(artifactName) + extension;

  for (const { filename, ...part } of joinChunks(parts)) {
    const digest = part.url && storedAt(part.url);
    const [ownName, extension] = [
      filename && withExtension(filename, part.mediaType),
      extensionFor(part.mediaType),
    ];
    if (part.text !== undefined)
      files.push({ name: ownName || nameFor(extension || ".txt"), text: part.text });
    else if (digest) files.push({ name: ownName || nameFor(extension), digest });
    else if (part.url !== undefined) links.push(filename ? `${filename}: ${part.url}\n` : `${part.url}\n`);
    else if (filename) files.push({ name: filename, text: asJson(part.data) });
    else data.push(part.data);
  }
  if (data.length > 0)
    files.push({ name: nameFor(".json"), text: asJson(data.length === 1 ? data[0] : data) });
  if (links.length > 0) files.push({ name: "links.txt", text: links.join("") });
  return files.length > 0 ? files : [{ name: nameFor(".txt"), text: "" }];
}

/** A chunk of a text need not repeat the name and the type that the first one gave. */
function joinChunks(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const { filename = last?.filename, mediaType = last?.mediaType, text } = part;
    if (
      last?.text !== undefined &&
      text !== undefined &&
      filename === last.filename &&
      mediaType === last.mediaType
    )
      last.text += text;
    else joined.push({ ...part });
  }
  return joined;
}

/** Names that any system can unpack side by side: no folders, no reserved characters, and no two alike in any case. */
export function withArchiveNames(files: ArtifactFile[]): ArtifactFile[] {
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  return files.map((file) => {
    const safe = file.name
      .toWellFormed()
      .normalize()
      .replace(/[\p{Cc}\p{Bidi_Control}/\\:*?"<>|]|^\.+$|[. ]$/gu, "_")
      .replace(DEVICE, "_$&");
    const stem = Buffer.from(stemOf(safe)).subarray(0, MAX_STEM_BYTES).toString();
    const first = stem + extensionOf(safe);
    let [name, copy] = [first, copies.get(first.toLowerCase()) ?? 1];
    while (taken.has(name.toLowerCase())) name = `${stem} (${++copy})${extensionOf(safe)}`;
    copies.set(first.toLowerCase(), copy);
    taken.add(name.toLowerCase());
    return { ...file, name };
  });
}

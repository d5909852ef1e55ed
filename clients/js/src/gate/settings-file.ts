import { randomUUID } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { isPlainObject } from "../json.js";
import type { CodingAgent, JsonObject } from "./agents/coding-agent.js";
import { parseOrNull } from "./field.js";

const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g;

const readText = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");
const withoutComments = (text: string): string =>
  text.replace(STRING_OR_COMMENT, (_, string = " ") => string);

/** A file that is missing or empty has no settings. */
export function readSettings(
  file: string,
  { allowsComments }: Pick<CodingAgent, "allowsComments">,
): JsonObject {
  const text = readText(file);
  if (text.startsWith("\uFEFF"))
    throw new Error(`${file} begins with a byte order mark. Save it as plain UTF-8.`);
  const settings = parseOrNull((allowsComments ? withoutComments(text) : text).trim() || "{}");
  if (!isPlainObject(settings))
    throw new Error(`${file} is not a JSON object. Look for a comment or a comma too many.`);
  return settings;
}

/** The file's new text, in its own indentation. It throws if writing JSON would lose a part of the old text. */
export function formatSettings(file: string, settings: JsonObject): string {
  const text = readText(file);
  if (text.includes("\uFFFD")) throw new Error(`${file} is not UTF-8. Save it as plain UTF-8.`);
  if (withoutComments(text) !== text)
    throw new Error(
      `${file} has comments, which would be lost. Take them out, and put them back afterwards.`,
    );
  return `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
}

/** Also follows a link whose target does not exist yet. */
function followLinks(file: string): string {
  if (existsSync(file)) return realpathSync(file);
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return path.resolve(realpathSync(path.dirname(file)), readlinkSync(file));
}

/** Replaces a file in one step, so that a running agent never reads half of it. It keeps a link, and by default the mode. */
export function replaceFile(file: string, content: string | Buffer, mode?: number): void {
  const target = followLinks(file);
  const draft = `${target}.${randomUUID()}.tmp`;
  mkdirSync(path.dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { mode: 0o600, flush: true });
    chmodSync(draft, mode ?? statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

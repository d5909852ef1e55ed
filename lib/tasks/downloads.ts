import { Zip, ZipPassThrough } from "fflate";
import type { Actor } from "@/lib/platform/actor";
import { db, snapshot } from "@/lib/platform/db";
import { notFound } from "@/lib/platform/errors";
import { getObject } from "@/lib/platform/objects";
import { type ArtifactFile, filesOf, withArchiveNames } from "./artifact-files";
import { ArtifactAccess } from "./entities";
import { readableTask } from "./find-task";
import { digestInFileUrl } from "./links";
import { artifactsOf } from "./queries";

export interface Download {
  bytes: Buffer<ArrayBuffer>;
  filename: string;
}

/** A digest is no key by itself: the file must belong to a task that the actor may read. */
export async function downloadFile(
  actor: Actor,
  taskId: string,
  digest: string,
  filename?: string,
): Promise<Download> {
  const task = await readableTask(db(), actor, taskId);
  const listed =
    /^[0-9a-f]{64}$/.test(digest) && (await db().em.count(ArtifactAccess, { taskId: task.id, digest })) > 0;
  if (!listed) throw notFound("file");
  return { bytes: await getObject(task.organizationId, digest), filename: filename || digest };
}

/** An archive comes in pieces, so that only one of its files is in memory at a time. */
type ArtifactDownload = Download | { chunks: AsyncGenerator<Buffer>; filename: string };

/** All of an artifact: its one file, or a zip archive of several. */
export async function downloadArtifact(
  actor: Actor,
  taskId: string,
  artifactId: string,
): Promise<ArtifactDownload> {
  const artifacts = await snapshot(async (db) => artifactsOf(db, await readableTask(db, actor, taskId)));
  const artifact = artifacts.find((candidate) => candidate.artifactId === artifactId);
  if (!artifact) throw notFound("artifact");

  const name = artifact.name || "result";
  const bytesOf = async (file: ArtifactFile): Promise<Download["bytes"]> =>
    "text" in file ? Buffer.from(file.text) : (await downloadFile(actor, taskId, file.digest)).bytes;
  const stored = new Set((await db().em.find(ArtifactAccess, { taskId })).map(({ digest }) => digest));
  const files = filesOf(name, artifact.parts, (url) => {
    const digest = digestInFileUrl(taskId, url);
    return digest && stored.has(digest) ? digest : null;
  });
  const [first, second] = files;
  if (first && !second) return { bytes: await bytesOf(first), filename: first.name };
  return { chunks: zipOf(withArchiveNames(files), bytesOf), filename: `${name}.zip` };
}

/** Not compressed, which would hold up every other request. */
async function* zipOf(
  files: ArtifactFile[],
  bytesOf: (file: ArtifactFile) => Promise<Buffer>,
): AsyncGenerator<Buffer> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const file of files) {
    const entry = new ZipPassThrough(file.name);
    zip.add(entry);
    entry.push(await bytesOf(file), true);
    yield Buffer.concat(ready.splice(0));
  }
  zip.end();
  yield Buffer.concat(ready);
}

import { TaskbayError } from "../errors";
import { sha256 } from "../ids";
import { LIMITS } from "../limits";
import { tooLarge } from "../read-text";
import { beginWrite, confirmWrite, sparesOf } from "./register.sql";
import { objectStore } from "./store";

/**
 * Stores bytes under their SHA-256 and returns it. They are durable by then, so a row may name them, and they
 * are collected if none does. `taskId` is the task that they are meant for. Not inside a transaction.
 */
export async function putObject(organizationId: string, bytes: Buffer, taskId?: string): Promise<string> {
  if (bytes.length > LIMITS.objectBytes) throw tooLarge(LIMITS.objectBytes);
  const digest = sha256(bytes);
  const object = { organizationId, digest };
  for (;;) {
    const { turn, spare } = await beginWrite(object, taskId);
    if (spare) await objectStore().write(organizationId, spare, bytes);
    await objectStore().write(organizationId, digest, bytes);
    if (await confirmWrite(object, turn)) return digest;
  }
}

/** Not inside a transaction. */
export async function getObject(organizationId: string, digest: string): Promise<Buffer<ArrayBuffer>> {
  const bytes =
    (await objectStore().read(organizationId, digest)) ?? (await readSpare(organizationId, digest));
  if (!bytes) throw new TaskbayError("object_damaged", `The stored object ${digest} is missing.`);
  if (sha256(bytes) !== digest)
    throw new TaskbayError("object_damaged", `The stored object ${digest} is corrupt.`);
  return bytes;
}

export async function readSpare(organizationId: string, digest: string): Promise<Buffer<ArrayBuffer> | null> {
  const spare = (await sparesOf({ organizationId, digest })).at(-1);
  return spare ? objectStore().read(organizationId, spare) : null;
}

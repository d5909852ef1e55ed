import { TaskbayError } from "../errors";
import { sha256 } from "../ids";
import { LIMITS } from "../limits";
import { tooLarge } from "../read-text";
import { objectStore } from "./store";

/** Stores bytes under their SHA-256 and returns it. They are durable by then, so a row may name them. */
export async function putObject(organizationId: string, bytes: Buffer): Promise<string> {
  if (bytes.length > LIMITS.objectBytes) throw tooLarge(LIMITS.objectBytes);
  const digest = sha256(bytes);
  await objectStore().write(organizationId, digest, bytes);
  return digest;
}

export async function getObject(organizationId: string, digest: string): Promise<Buffer<ArrayBuffer>> {
  const bytes = await objectStore().read(organizationId, digest);
  if (!bytes) throw new TaskbayError("object_damaged", `The stored object ${digest} is missing.`);
  if (sha256(bytes) !== digest)
    throw new TaskbayError("object_damaged", `The stored object ${digest} is corrupt.`);
  return bytes;
}

import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { CompactSign, compactVerify, decodeJwt, errors } from "jose";
import { TaskbayError } from "@/lib/platform/errors";
import {
  dropLostServiceKey,
  findServiceKey,
  isServiceKeyLost,
  serviceKey,
} from "@/lib/platform/service-keys";
import type { ChainLink } from "./chain";
import { brokenAt } from "./chain-verifier";
import type { StoredCheckpoint } from "./read-chain";
import type { Checkpoint } from "./schemas";

const PURPOSE = "audit signing";

/** What is signed, by the `typ` of its JWS, so that one kind can never pass as the other. */
interface Statements {
  "taskbay-checkpoint": Omit<Checkpoint, "signature">;
  "taskbay-export": { digest: string };
}

export async function signingKey(): Promise<KeyObject> {
  const generate = (): string =>
    generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  return createPrivateKey(await serviceKey(PURPOSE, generate));
}

/** Derived from what the vault opens. A stored copy would be the database owner's to replace. */
export async function findPublicKey(): Promise<KeyObject | null> {
  const privateKey = await findServiceKey(PURPOSE);
  return privateKey === null ? null : createPublicKey(privateKey);
}

export const isSigningKeyLost = (): Promise<boolean> => isServiceKeyLost(PURPOSE);
export const dropLostSigningKey = (): Promise<boolean> => dropLostServiceKey(PURPOSE);

export async function publicKeyPem(): Promise<string> {
  return createPublicKey(await signingKey())
    .export({ type: "spki", format: "pem" })
    .toString();
}

export function sign<Type extends keyof Statements>(
  typ: Type,
  statement: Statements[Type],
  key: KeyObject,
): Promise<string> {
  return new CompactSign(Buffer.from(JSON.stringify(statement)))
    .setProtectedHeader({ alg: "EdDSA", typ })
    .sign(key);
}

/** Null unless the key signed it, in which case we wrote it and it has the shape that we gave it. */
export async function readSigned<Type extends keyof Statements>(
  typ: Type,
  signature: string,
  key: KeyObject,
): Promise<Statements[Type] | null> {
  try {
    const { payload, protectedHeader } = await compactVerify(signature, key, { algorithms: ["EdDSA"] });
    return protectedHeader.typ === typ ? JSON.parse(Buffer.from(payload).toString()) : null;
  } catch (error) {
    if (error instanceof errors.JOSEError) return null;
    throw error;
  }
}

export async function openStoredCheckpoint(
  organizationId: string,
  { position, signature }: StoredCheckpoint,
  key: KeyObject | null,
): Promise<Checkpoint> {
  if (!key) throw brokenAt(position, "the key that signed its checkpoint was removed");
  const signed = await readSigned("taskbay-checkpoint", signature, key);
  if (signed?.organizationId !== organizationId || signed.position !== position)
    throw brokenAt(position, "its checkpoint is forged, or was signed with another key");
  return { ...signed, signature };
}

/** What a checkpoint says, whoever wrote it. That can tell against a chain, but never for it. */
export function unverifiedLinkOf(
  organizationId: string,
  { position, signature }: StoredCheckpoint,
): ChainLink | null {
  try {
    const claim = decodeJwt(signature);
    const fits = claim.organizationId === organizationId && claim.position === position;
    return fits && typeof claim.hash === "string" ? { position, hash: claim.hash } : null;
  } catch {
    return null;
  }
}

/** For a checkpoint that comes from a file. `source` says which, as the subject of a sentence. */
export async function openGivenCheckpoint(
  source: string,
  organizationId: string,
  signature: string,
  key: KeyObject | null,
): Promise<Checkpoint> {
  const refusal = (reason: string): TaskbayError => new TaskbayError("key_invalid", `${source} ${reason}.`);
  if (!key) throw refusal("cannot be checked, because this database has no signing key. Give one with --key");
  const signed = await readSigned("taskbay-checkpoint", signature, key);
  if (!signed) throw refusal("was not signed with this key, or was altered since");
  if (signed.organizationId !== organizationId)
    throw refusal(`belongs to another organization, ${signed.organizationId}`);
  return { ...signed, signature };
}

import { CompactEncrypt, compactDecrypt, decodeProtectedHeader } from "jose";
import { TaskbayError } from "./errors";
import { digestOf } from "./ids";
import { activeKey, keyRing } from "./key-ring";

/** What a secret is for and whose it is. The cipher authenticates it, so a secret opens nowhere else. */
export type SecretBinding = { purpose: string } & Record<string, string>;

export interface EncryptedSecret {
  /** A compact JWE, AES-256-GCM. */
  ciphertext: string;
  keyId: string;
}

interface DecryptedSecret {
  plaintext: Uint8Array;
  binding: unknown;
}

export function encryptSecret(secret: unknown, binding: SecretBinding): Promise<EncryptedSecret> {
  return encrypt({ plaintext: Buffer.from(JSON.stringify(secret)), binding });
}

/** Only we can have written what opens, so it has the type that it was encrypted with. */
export async function decryptSecret<Secret>(ciphertext: string, binding: SecretBinding): Promise<Secret> {
  const opened = await decrypt(ciphertext);
  if (digestOf(opened.binding) !== digestOf(binding)) throw unreadable("belongs to something else");
  return JSON.parse(Buffer.from(opened.plaintext).toString());
}

/** The same secret with the same binding, under the key that encrypts now. */
export async function reencryptSecret(ciphertext: string): Promise<EncryptedSecret> {
  return encrypt(await decrypt(ciphertext));
}

async function encrypt({ plaintext, binding }: DecryptedSecret): Promise<EncryptedSecret> {
  const key = await activeKey();
  const ciphertext = await new CompactEncrypt(plaintext)
    .setProtectedHeader({ alg: "dir", enc: "A256GCM", kid: key.id, binding })
    .encrypt(key.bytes);
  return { ciphertext, keyId: key.id };
}

async function decrypt(ciphertext: string): Promise<DecryptedSecret> {
  const ring = await keyRing();
  try {
    const { kid } = decodeProtectedHeader(ciphertext);
    const key = ring.find(({ id }) => id === kid);
    if (!key) throw unreadable("was encrypted with a key that Taskbay no longer has (see A2A_VAULT_KEYS)");
    const { plaintext, protectedHeader } = await compactDecrypt(ciphertext, key.bytes, {
      keyManagementAlgorithms: ["dir"],
      contentEncryptionAlgorithms: ["A256GCM"],
    });
    return { plaintext, binding: protectedHeader.binding };
  } catch (error) {
    throw error instanceof TaskbayError ? error : unreadable("is damaged");
  }
}

function unreadable(reason: string): TaskbayError {
  return new TaskbayError("secret_unreadable", `A stored secret ${reason}.`);
}

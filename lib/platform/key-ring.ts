import { randomBytes } from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { systemCodeOf, TaskbayError } from "./errors";
import { newId, sha256 } from "./ids";
import { runtime } from "./runtime";
import { vaultKeySchema } from "./settings";
import { syncPath } from "./sync-path";

export interface VaultKey {
  /** Derived from the key, so that nobody has to name keys or can give two the same name. */
  id: string;
  bytes: Buffer;
}

const secretsSchema = z.object({ vaultKeys: z.array(vaultKeySchema).min(1) });

const toKey = (bytes: Buffer): VaultKey => ({ id: sha256(bytes).slice(0, 12), bytes });
export const secretsFile = (): string => path.join(runtime().config.dataDir, "secrets.json");

/** A2A_VAULT_KEYS, or else the generated keys. It is empty until `activeKey` has made the first. */
export async function keyRing(): Promise<VaultKey[]> {
  const { vaultKeys } = runtime().config;
  return (vaultKeys.length > 0 ? vaultKeys : await generatedKeys()).map(toKey);
}

/** The key that encrypts. */
export async function activeKey(): Promise<VaultKey> {
  const [key] = await keyRing();
  return key ?? generateFirstKey().then(activeKey);
}

async function generatedKeys(): Promise<Buffer[]> {
  try {
    return secretsSchema.parse(JSON.parse(await readFile(secretsFile(), "utf8"))).vaultKeys;
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return [];
    // No cause: a parser's message quotes what it read.
    throw new TaskbayError("secret_unreadable", `${secretsFile()} cannot be read. Put a good copy back.`);
  }
}

/** Puts a new key ahead of the generated ones. Callers must take turns, or one's key would replace another's. */
export async function generateNextKey(): Promise<void> {
  // Made the safe way first, in case another process is making the file just now.
  await activeKey();
  await writeKeys([randomBytes(32), ...(await generatedKeys())], rename);
}

async function generateFirstKey(): Promise<void> {
  // Unlike a rename, a link never replaces the key of a process that came first.
  await writeKeys([randomBytes(32)], link).catch((error: unknown) => {
    if (systemCodeOf(error) !== "EEXIST") throw error;
  });
}

async function writeKeys(
  keys: Buffer[],
  publish: (draft: string, file: string) => Promise<void>,
): Promise<void> {
  const file = secretsFile();
  const draft = `${file}.${newId()}.tmp`;
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  const secrets = { vaultKeys: keys.map((key) => key.toString("base64")) };
  try {
    await writeFile(draft, `${JSON.stringify(secrets, null, 2)}\n`, { mode: 0o600, flush: true });
    await publish(draft, file);
  } finally {
    await rm(draft, { force: true });
    await syncPath(path.dirname(file));
  }
}

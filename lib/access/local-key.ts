import { createHmac } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { parse, serialize } from "cookie";
import { bearerIn, matchesSecret } from "@/lib/platform/bearer";
import { messageOf, systemCodeOf, TaskbayError } from "@/lib/platform/errors";
import { runtime } from "@/lib/platform/runtime";
import { createSecretFile } from "@/lib/platform/secret-file";
import { localKeySchema } from "@/lib/platform/settings";
import type { RequestHeaders } from "./cookies";
import { newSecret } from "./secret";

/** With no sign-in, whoever has the local key is the local administrator. */

/** The longest that browsers keep a cookie. */
const COOKIE_SECONDS = 400 * 86_400;

export const HOW_TO_SEND_THE_KEY =
  'Send the local key or an API token as "Authorization: Bearer KEY". The key is A2A_LOCAL_KEY, or else in the file ' +
  "local-key in Taskbay's data directory. For a browser, `taskbay link` prints a link.";

const keyFile = (dataDir: string): string => path.join(dataDir, "local-key");

/** The key that an earlier start generated, if any. */
export async function readGeneratedKey(dataDir: string): Promise<string | null> {
  const file = keyFile(dataDir);
  const text = await readFile(file, "utf8").catch((cause: unknown) => {
    if (systemCodeOf(cause) === "ENOENT") return null;
    throw new TaskbayError("cannot_start", `Cannot read the local key: ${messageOf(cause)}`, { cause });
  });
  if (text === null) return null;
  const key = localKeySchema.safeParse(text.trim()).data;
  if (key) return key;
  throw new TaskbayError("cannot_start", `${file} holds no key. Delete it, and the next start makes one.`);
}

/** Settles this process's key: A2A_LOCAL_KEY, or else the one in the data directory, which is generated once. */
export async function loadLocalKey(): Promise<string> {
  const { config } = runtime();
  config.localKey ??= await readGeneratedKey(config.dataDir);
  if (config.localKey) return config.localKey;
  await createSecretFile(keyFile(config.dataDir), `${newSecret()}\n`);
  return loadLocalKey();
}

/** Under sign-in the key opens nothing, even if it is still set. */
function keyInForce(): string | null {
  const { oidc, localKey } = runtime().config;
  return oidc ? null : localKey;
}

export function isLocalKey(given: string): boolean {
  const key = keyInForce();
  return key !== null && matchesSecret(given.trim(), key);
}

/** An Authorization header decides alone, so that a browser's cookie never adds to what a token may do. */
export function presentsLocalKey(headers: RequestHeaders): boolean {
  const key = keyInForce();
  if (key === null) return false;
  const authorization = headers.get("authorization");
  if (authorization === null) {
    const { name, value } = cookieOf(key);
    return matchesSecret(parse(headers.get("cookie") ?? "")[name] ?? "", value);
  }
  // Node reads a header as Latin-1, which some clients send. Others, such as curl, send UTF-8.
  const bearer = bearerIn(authorization);
  return isLocalKey(bearer) || isLocalKey(Buffer.from(bearer, "latin1").toString());
}

const derive = (key: string, purpose: string): string =>
  createHmac("sha256", key).update(purpose).digest("base64url");

/** Tells keys apart without giving one away. */
export const fingerprintOf = (key: string): string => derive(key, "fingerprint").slice(0, 8);

/**
 * A browser sends a host's cookies to every port of that host. So each key has a cookie name of its own, which lets
 * two Taskbays share a host, and the value is not the key.
 */
function cookieOf(key: string): { name: string; value: string } {
  return { name: `taskbay.key.${fingerprintOf(key)}`, value: derive(key, "cookie") };
}

/** The Set-Cookie header for a browser that has shown the key. Lax, so that a link in a notification opens its page. */
export function localKeyCookie(key: string): string {
  const { name, value } = cookieOf(key);
  return serialize(name, value, { httpOnly: true, sameSite: "lax", path: "/", maxAge: COOKIE_SECONDS });
}

import { createPublicKey, type KeyObject } from "node:crypto";
import { calculateJwkThumbprint, exportJWK, type JWK } from "jose";
import { TaskbayError } from "@/lib/platform/errors";
import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { objectsField, tryParseJson, textField } from "@/lib/platform/loose-json";
import { pemBlocks } from "@/lib/protocols/http/pem";

export interface PublicKey {
  /** RFC 7638. */
  thumbprint: string;
  kid: string | null;
  jwk: JWK;
}

const MAX_KEYS = 10;
const MIN_RSA_BITS = 2048;
const CURVES = ["P-256", "P-384", "P-521", "Ed25519"];

/** Reads a JWK or a JWKS, as JSON or as its text, or PEM public keys and certificates. */
export async function readPublicKeys(typed: string | JsonObject): Promise<PublicKey[]> {
  const given = typeof typed === "string" ? (tryParseJson(typed.trim()) ?? typed) : typed;
  const sources = isObject(given) ? jwksIn(given) : pemsIn(String(given));
  if (sources.length === 0) throw invalid("Found no public key. Give a JWK, a JWKS, or PEM.");
  if (sources.length > MAX_KEYS) throw invalid(`An agent can have at most ${MAX_KEYS} pinned keys.`);
  const keys = await Promise.all(sources.map(readKey));
  return [...new Map(keys.map((key) => [key.thumbprint, key])).values()];
}

function jwksIn(given: JsonObject): JsonObject[] {
  const jwks = given.keys ? objectsField(given, "keys") : [given];
  if (jwks.some((jwk) => "d" in jwk || "k" in jwk)) throw notPublic();
  return jwks.filter(({ use }) => use !== "enc");
}

function pemsIn(text: string): string[] {
  if (text.includes("PRIVATE KEY")) throw notPublic();
  return [...pemBlocks(text, "PUBLIC KEY"), ...pemBlocks(text, "CERTIFICATE")];
}

async function readKey(source: string | JsonObject): Promise<PublicKey> {
  let key: KeyObject;
  let jwk: JWK;
  try {
    key = createPublicKey(typeof source === "string" ? source : { key: source, format: "jwk" });
    jwk = await exportJWK(key);
  } catch {
    throw invalid("A key is damaged, or of a type that cannot sign a card.");
  }
  const bits = key.asymmetricKeyDetails?.modulusLength ?? 0;
  if (bits < MIN_RSA_BITS && !CURVES.includes(jwk.crv ?? ""))
    throw invalid(`A key must be RSA of at least ${MIN_RSA_BITS} bits, or one of ${CURVES.join(", ")}.`);
  const kid = textField(source, "kid");
  return { thumbprint: await calculateJwkThumbprint(jwk), kid: kid ? excerpt(kid, 500) : null, jwk };
}

function notPublic(): TaskbayError {
  return invalid("That is a private or shared key, which Taskbay must not have. Pin the public key.");
}

function invalid(problem: string): TaskbayError {
  return new TaskbayError("key_invalid", problem);
}

import { AgentCard, canonicalizeAgentCard } from "@a2a-js/sdk";
import { base64url, flattenedVerify } from "jose";
import { stringify } from "safe-stable-stringify";
import { digestOf } from "@/lib/platform/ids";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { objectsField, tryParseJson, textField } from "@/lib/platform/loose-json";
import { readCard } from "./card";
import type { PublicKey } from "./public-keys";

export const SIGNATURE_STATUSES = ["unsigned", "verified", "untrusted", "invalid"] as const;
export type SignatureStatus = (typeof SIGNATURE_STATUSES)[number];

const MAX_SIGNATURES = 10;

/** Fields that the specification leaves out of the signed form while they hold their default, by path. */
const OMITTED_WHEN_DEFAULT =
  /^(capabilities\.extensions|securitySchemes)\..*description$|(^|\.)(tenant|extensions|required|examples|inputModes|outputModes|securitySchemes|securityRequirements|list|bearerFormat|oauth2MetadataUrl|refreshUrl|pkceRequired)$/;

/** Judges a card by the given keys alone. What a signature says about where its key is (`jku`, `jwk`) is ignored. */
export async function checkSignature(
  raw: unknown,
  cardUrl: string,
  keys: PublicKey[],
): Promise<SignatureStatus> {
  const signatures = objectsField(raw, "signatures").slice(0, MAX_SIGNATURES);
  if (!isObject(raw) || signatures.length === 0) return "unsigned";
  if (keys.length === 0) return "untrusted";

  for (const form of signedForms(raw, cardUrl)) {
    const payload = base64url.encode(form);
    for (const signature of signatures) {
      for (const key of keys) if (await verifies(signature, payload, key)) return "verified";
    }
  }
  // A key without an ID could be the one that any signature means.
  const named = signatures.map(keyIdOf);
  return keys.some(({ kid }) => !kid || named.some((name) => !name || name === kid))
    ? "invalid"
    : "untrusted";
}

/** Signers disagree on the canonical form, so each one is tried that covers all that Taskbay takes from a card. */
function signedForms({ signatures, ...served }: JsonObject, cardUrl: string): string[] {
  const meaningOf = (card: unknown): string => digestOf(readCard(card, cardUrl).card);
  const forms = [
    // As it was served, which is all that 0.3 has. With sorted keys, JSON.stringify's output is RFC 8785.
    () => stringify(served),
    () => stringify(withoutDefaults(served, "")),
    // The SDKs drop whatever is empty, required or not, and every field that 1.0 does not have.
    () => canonicalizeAgentCard(Object.assign(AgentCard.fromJSON({}), served)),
    // Given a card in its in-memory form, as its own server does, the JavaScript SDK loses the schemes too.
    () => canonicalizeAgentCard(AgentCard.fromJSON(served)),
  ];
  const covering = forms.flatMap((write) => {
    try {
      const form = write();
      return form && meaningOf(JSON.parse(form)) === meaningOf(served) ? [form] : [];
    } catch {
      // The SDK cannot read a loose card, and what it leaves of a 0.3 card has no endpoint.
      return [];
    }
  });
  return [...new Set(covering)];
}

function withoutDefaults(value: unknown, path: string): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutDefaults(item, path));
  // An extension's parameters are free-form JSON, which has no defaults.
  if (!isObject(value) || path.endsWith(".params.")) return value;
  const isDefault = (child: unknown): boolean =>
    !child || stringify(child) === "[]" || stringify(child) === "{}";
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, child]) => !(OMITTED_WHEN_DEFAULT.test(path + name) && isDefault(child)))
      .map(([name, child]) => [name, withoutDefaults(child, `${path}${name}.`)]),
  );
}

function verifies(entry: JsonObject, payload: string, { jwk }: PublicKey): Promise<boolean> {
  const jws = {
    payload,
    protected: textField(entry, "protected"),
    signature: textField(entry, "signature") ?? "",
  };
  return flattenedVerify(jws, { ...jwk }).then(
    () => true,
    () => false,
  );
}

function keyIdOf(entry: JsonObject): string | undefined {
  const header = Buffer.from(textField(entry, "protected") ?? "", "base64url").toString();
  return textField(tryParseJson(header), "kid");
}

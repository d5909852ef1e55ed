import { generateKeyPairSync } from "node:crypto";
import { AgentCard, generateAgentCardSignature } from "@a2a-js/sdk";
import { FlattenedSign } from "jose";
import { stringify } from "safe-stable-stringify";
import { expect, test } from "vitest";
import { cardFor } from "@/e2e/support/loopback";
import { readPublicKeys } from "./public-keys";
import { checkSignature } from "./signature";

const CARD = cardFor("https://agent.example/rpc");
const OLD_CARD = { name: "Old", url: "https://agent.example/rpc", protocolVersion: "0.3.0" };
const [owner, stranger] = [1, 2].map(() => generateKeyPairSync("ec", { namedCurve: "P-256" }));
const jwkOf = ({ publicKey }, kid) => ({ ...publicKey.export({ format: "jwk" }), kid });
const header = { alg: "ES256", kid: "k1", typ: "JOSE" };

const statusOf = async (card, keys = jwkOf(owner, "k1")) =>
  checkSignature(
    JSON.parse(JSON.stringify(card)),
    "https://agent.example/",
    keys ? await readPublicKeys(keys) : [],
  );
const bySdk = (card) => generateAgentCardSignature(owner.privateKey, header)(AgentCard.fromJSON(card));

async function asServed(card, { privateKey } = owner, more = {}) {
  const signer = new FlattenedSign(Buffer.from(stringify(card))).setProtectedHeader({ ...header, ...more });
  const { payload, ...signature } = await signer.sign(privateKey);
  return { ...card, signatures: [signature] };
}

test("a card verifies whether the SDK signed it or it was signed as it is served", async () => {
  const signed = await bySdk(CARD);
  const cards = [signed, AgentCard.toJSON(signed), await asServed(CARD), await asServed(OLD_CARD)];
  for (const card of cards) expect(await statusOf(card)).toBe("verified");
});

test("without a signature it is unsigned, and without its key untrusted", async () => {
  const signed = await bySdk(CARD);
  expect(await statusOf(CARD)).toBe("unsigned");
  expect(await statusOf(signed, null)).toBe("untrusted");
  expect(await statusOf(signed, jwkOf(stranger, "k2"))).toBe("untrusted");
});

test("a changed card is invalid, and so is one that brings its own key", async () => {
  const { supportedInterfaces } = cardFor("https://agent.example/other");
  expect(await statusOf({ ...(await bySdk(CARD)), supportedInterfaces })).toBe("invalid");
  expect(await statusOf(await asServed(CARD, stranger, { jwk: jwkOf(stranger) }))).toBe("invalid");
});

test("an endpoint in a field that the SDK's signature leaves out does not verify", async () => {
  const signed = await bySdk(OLD_CARD);
  expect(await statusOf({ ...OLD_CARD, signatures: signed.signatures })).toBe("invalid");
});

test("a key is the same as a JWK, in a JWKS and as pasted PEM", async () => {
  const pem = owner.publicKey.export({ type: "spki", format: "pem" }).replaceAll("\n", "\r\n  ");
  const forms = [jwkOf(owner), ` ${JSON.stringify({ keys: [jwkOf(owner), jwkOf(owner)] })}\n`, pem];
  const [first, ...others] = await Promise.all(forms.map(readPublicKeys));
  expect(first).toHaveLength(1);
  expect(others).toEqual([first, first]);
});

test.each([
  [owner.privateKey.export({ format: "jwk" }), "private or shared"],
  [owner.privateKey.export({ type: "pkcs8", format: "pem" }), "private or shared"],
  [{ kty: "oct", k: "AAAA" }, "private or shared"],
  [{ kty: "EC" }, "damaged"],
  ["hello", "Found no public key"],
])("what cannot be pinned is refused (%#)", (keys, problem) =>
  expect(readPublicKeys(keys)).rejects.toThrow(problem),
);

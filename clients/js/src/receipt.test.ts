import { createHash } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { serveLoopback } from "@/e2e/support/loopback";
import { NotAllowedError, verifyReceipt } from "./index.js";

const AGENT = "0b9d5c1e-7a42-4f0c-9d55-3c2e8f6a1b70";
const ARGS = { order: "Ä-17", amount: 1e21, lines: [{ 9: true, 10: null }] };
const CANONICAL_ARGS = '{"amount":1e+21,"lines":[{"10":null,"9":true}],"order":"Ä-17"}';

function claimsWith(changes) {
  const iat = Math.floor(Date.now() / 1000);
  const argsDigest = createHash("sha256").update(CANONICAL_ARGS).digest("hex");
  const approvedBy = [{ membershipId: "m1", name: "Réviseur" }];
  return {
    iss: "https://taskbay.test",
    aud: AGENT,
    jti: "c1",
    iat,
    exp: iat + 300,
    tool: "refund",
    argsDigest,
    approvedBy,
    ...changes,
  };
}

async function newKey(kid) {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  const sign = (claims = claimsWith()) =>
    new SignJWT(claims).setProtectedHeader({ alg: "ES256", typ: "JWT", kid }).sign(privateKey);
  return { sign, jwk: { ...(await exportJWK(publicKey)), kid } };
}

async function publishKey() {
  const key = await newKey("first");
  const keys = [{ kty: "OKP", kid: "of another kind" }, key.jwk];
  const server = await serveLoopback((_request, response) => response.end(JSON.stringify({ keys })));
  onTestFinished(server.close);
  const verify = (receipt, changes) =>
    verifyReceipt(receipt, { url: server.origin, agentId: AGENT, tool: "refund", args: ARGS, ...changes });
  return { ...server, sign: key.sign, keys, verify };
}

afterEach(() => vi.useRealTimers());

test("a receipt for this call gives its claims, and the keys are fetched once", async () => {
  const { sign, verify, origin, seen } = await publishKey();
  const claims = claimsWith();
  const receipt = await sign(claims);
  expect(await verify(receipt)).toEqual(claims);
  expect(await verify(` ${receipt}\n`, { url: ` ${origin}/`, agentId: ` ${AGENT.toUpperCase()}` })).toEqual(
    claims,
  );
  expect(seen.requests).toEqual(["GET /.well-known/jwks.json"]);
});

const withPart = (jwt, index, part) => jwt.split(".").with(index, part).join(".");
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

test.each([
  ["is missing", () => undefined, /no receipt/],
  ["is no JWT", () => "yes", /malformed/],
  ["is not base64", async (sign) => withPart(await sign(), 0, "a"), /malformed/],
  ["is unsigned", () => new UnsecuredJWT(claimsWith()).encode(), /malformed/],
  [
    "names another algorithm",
    async (sign) => withPart(await sign(), 0, encode({ alg: "HS512", kid: "first" })),
    /malformed/,
  ],
  ["was changed", async (sign) => withPart(await sign(), 1, encode(claimsWith({ jti: "c2" }))), /not signed/],
  ["was signed with another key", async () => (await newKey("first")).sign(), /not signed/],
  ["never expires", (sign) => sign(claimsWith({ exp: undefined })), /malformed/],
  ["has expired", (sign) => sign(claimsWith({ exp: Math.floor(Date.now() / 1000) })), /expired/],
  ["is for another agent", (sign) => sign(claimsWith({ aud: "other" })), /another agent/],
  ["is for another tool", (sign) => sign(claimsWith({ tool: "Refund" })), /another tool/],
])("a receipt that %s is refused", async (_flaw, make, cause) => {
  const { sign, verify } = await publishKey();
  const error = await verify(await make(sign)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NotAllowedError);
  expect(error.message).toMatch(cause);
});

test.each([
  [{ args: { ...ARGS, amount: 41 } }, "invalid_receipt"],
  [{ args: { ...ARGS, express: true } }, "invalid_receipt"],
  [{ args: { ...ARGS, lines: [{ 9: true, 10: NaN }] } }, "invalid_arguments"],
  [{ args: undefined }, "invalid_arguments"],
  [{ tool: undefined }, "invalid_receipt"],
  [{ agentId: undefined }, "invalid_settings"],
])("a good receipt does not cover a call that differs or is not fully named (%#)", async (changes, code) => {
  const { sign, verify } = await publishKey();
  await expect(verify(await sign(), changes)).rejects.toMatchObject({ code });
});

test("a new key is found at once, and many unknown ones share a fetch", async () => {
  const { sign, verify, keys, seen } = await publishKey();
  await verify(await sign());
  const second = await newKey("second");
  keys.push(second.jwk);
  const madeUp = await Promise.all(Array.from({ length: 20 }, async (_, n) => (await newKey(`${n}`)).sign()));

  const outcomes = await Promise.allSettled(
    [...madeUp, await second.sign()].map((receipt) => verify(receipt)),
  );
  expect(outcomes.map(({ status }) => status)).toEqual([...madeUp.map(() => "rejected"), "fulfilled"]);
  expect(seen.requests).toHaveLength(2);
});

test("a key that is no longer published stops counting after five minutes", async () => {
  const { sign, verify, keys } = await publishKey();
  await verify(await sign());
  keys.pop();
  vi.setSystemTime(Date.now() + 5 * 60_000);
  await expect(verify(await sign())).rejects.toThrow(/not signed/);
});

test("keys that cannot be read allow nothing, and are fetched again", async () => {
  const { sign, verify, keys } = await publishKey();
  keys.push({ kty: "EC", crv: "P-256", kid: "broken", x: "", y: "" });
  await expect(verify(await sign())).rejects.toMatchObject({ code: "unexpected_answer" });
  keys.pop();
  expect(await verify(await sign())).toMatchObject({ jti: "c1" });
});

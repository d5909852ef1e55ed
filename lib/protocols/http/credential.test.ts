import { describe, expect, test } from "vitest";
import { newCertificate } from "@/e2e/support/certificate";
import { askerHeader } from "@/lib/protocols/a2a/asker";
import { suggestCredentials } from "@/lib/protocols/a2a/security-schemes";
import { credentialSchema, readCredential } from "./credential";
import { redactorFor } from "./redact";

const read = (typed, now = new Date()) => readCredential(credentialSchema.parse(typed), now);
const { cert, key } = newCertificate("client");
const tls = (certificate, privateKey) => ({ kind: "mutual_tls", certificate, privateKey });

describe("what was pasted", () => {
  test.each([" abc\r\n", "Bearer abc", "authorization: bearer  abc"])("%j is the token abc", (token) =>
    expect(read({ kind: "bearer", token })).toEqual({ kind: "bearer", token: "abc" }),
  );

  test.each(
    Object.entries({
      CRLF: (pem) => pem.replaceAll("\n", "\r\n"),
      indentation: (pem) => pem.replace(/^/gm, "    "),
      "one line": (pem) => pem.replaceAll("\n", " "),
      "JSON escapes": JSON.stringify,
      "both in one file": () => `Bag Attributes\n${key}${cert}`,
    }),
  )("PEM with %s is mended", (_, paste) =>
    expect(read(tls(paste(cert), paste(key)))).toMatchObject({ certificate: cert, privateKey: key }),
  );

  test.each([
    [{ kind: "bearer", token: "Bearer " }, "The token is missing."],
    [{ kind: "bearer", token: "a\nb" }, "no spaces or line breaks"],
    [{ kind: "api_key", name: "Host", key: "k" }, "sets that header itself"],
    [{ kind: "api_key", name: "Taskbay-Asker", key: "k" }, "sets that header itself"],
    [{ kind: "api_key", location: "cookie", name: "k", key: "a;b" }, "semicolons"],
    [{ kind: "basic", username: "a:b", password: "p" }, "no colon"],
    [tls(key, cert), "The certificate must be in PEM form."],
    [tls(cert, newCertificate("other").key), "does not belong"],
  ])("refusal %# says what is wrong", (typed, problem) => expect(() => read(typed)).toThrow(problem));

  test("the kind and the location are read in any letter case", () =>
    expect(read({ kind: " API_Key", location: "Header", name: "X-Key", key: "Secret" })).toEqual({
      kind: "api_key",
      location: "header",
      name: "X-Key",
      key: "Secret",
    }));

  test("an expired certificate is refused", () =>
    expect(() => read(tls(cert, key), new Date("3000-01-01"))).toThrow("expired on"));
});

describe("an echo", () => {
  const secret = 'pä"ss/w0rd+ =&';
  const { content, message } = redactorFor([secret, "pin"]);

  test.each([
    JSON.stringify(secret),
    JSON.stringify(JSON.stringify(secret)),
    JSON.stringify(secret).replace("ä", "\\u00E4").replace("/", "\\/"),
    `"?k=${encodeURIComponent(secret)}"`,
    `"?${new URLSearchParams({ k: secret })}"`,
  ])("spelled %s is masked, and stays JSON", (json) =>
    expect(JSON.parse(content(json))).toMatch(/^("|\?k=)?\[redacted\]"?$/),
  );

  test.each(["", "a", "ab"])("inside a file, after %j, is starred out", (before) => {
    const file = Buffer.from(content(Buffer.from(`${before}${secret} end`).toString("base64")), "base64");
    expect(file.toString()).toMatch(/\*{12}.* end$/);
  });

  test("of a very long token is masked", () => {
    const token = Array.from({ length: 700 }, (_, at) => at).join(".");
    expect(redactorFor([token]).content(token)).toMatch(/^(\[redacted\])+$/);
  });

  test("of a short secret is masked in errors, and left in content", () =>
    expect([message("bad pin"), content("spinning")]).toEqual(["bad [redacted]", "spinning"]));
});

test.each([
  [{ type: "http", scheme: "Bearer" }, { kind: "bearer" }],
  [{ httpAuthSecurityScheme: { scheme: "basic" } }, { kind: "basic" }],
  [
    { type: "apiKey", in: "query", name: "key" },
    { kind: "api_key", location: "query", name: "key" },
  ],
  [{ scheme: { $case: "mtlsSecurityScheme", value: {} } }, { kind: "mutual_tls" }],
  [
    {
      oauth2SecurityScheme: {
        flows: { clientCredentials: { tokenUrl: "/token", scopes: { a: "", b: "" } } },
      },
    },
    { kind: "oauth_client", tokenUrl: "https://agent.example/token", scope: "a" },
  ],
  [{ type: "oauth2", flows: { authorizationCode: {} } }, { kind: "bearer" }],
])("the required scheme %j is suggested first", (scheme, suggestion) => {
  const securitySchemes = { odd: null, spare: { type: "mutualTLS" }, main: scheme };
  const card = { securitySchemes, security: [{ main: ["a"] }] };
  expect(suggestCredentials(card, "https://agent.example/card")).toEqual([
    suggestion,
    { kind: "mutual_tls" },
  ]);
});

test("any name fits in the asker's header", () => {
  const asker = { id: "1", name: 'Zoë "李" 🙂', email: null, issuer: null, subject: "a\r\nb" };
  expect(askerHeader(asker)).toMatch(/^[ -~]+$/);
  expect(JSON.parse(askerHeader(asker))).toEqual(asker);
});

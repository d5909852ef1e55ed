import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "./config";

test("with nothing set, or only blanks, Taskbay runs on PGlite in .taskbay", () => {
  const config = readConfig({});
  expect(config).toMatchObject({
    databaseUrl: null,
    dataDir: path.resolve(".taskbay"),
    objectDir: path.resolve(".taskbay/objects"),
    sendTimeoutMs: 600_000,
  });
  expect(readConfig({ A2A_DATABASE_URL: "", A2A_LEASE_SECONDS: " ", A2A_OIDC_ISSUER: "" })).toEqual(config);
});

test("the flag wins over the variable, and objects can be kept elsewhere", () => {
  const config = readConfig({ A2A_DATA_DIR: "a", A2A_ARTIFACT_DATA_DIR: "c" }, { dataDir: "b" });
  expect(config).toMatchObject({ dataDir: path.resolve("b"), objectDir: path.resolve("c") });
});

test("`~` is the home directory, unless the store already lies under a folder of that name", () => {
  const [before, here] = [process.cwd(), mkdtempSync(path.join(tmpdir(), "taskbay-"))];
  onTestFinished(() => (process.chdir(before), rmSync(here, { recursive: true })));
  process.chdir(here);
  mkdirSync("~/old", { recursive: true });

  expect(readConfig({ A2A_ARTIFACT_DATA_DIR: "~/files" }, { dataDir: "~/new" })).toMatchObject({
    dataDir: path.join(homedir(), "new"),
    objectDir: path.join(homedir(), "files"),
  });
  for (const dataDir of ["~/old", "~new"])
    expect(readConfig({ A2A_DATA_DIR: dataDir }).dataDir).toBe(path.resolve(dataDir));
});

test("lists are read as people write them", () => {
  const list = " localhost:9000,\n HTTPS://Agent.example:443/a2a/ , ";
  expect(readConfig({ A2A_REGISTERED_AGENTS: list, A2A_ALLOWED_AGENT_ORIGINS: list })).toMatchObject({
    registeredAgents: ["http://localhost:9000/", "https://agent.example/a2a/"],
    allowedOrigins: ["http://localhost:9000", "https://agent.example"],
  });
});

test.each([
  ["A2A_DATABASE_URL", "mysql://user:hunter2@db/taskbay"],
  ["A2A_REGISTERED_AGENTS", "https://user:hunter2@agent.example"],
  ["A2A_REGISTERED_AGENTS", "https://agent.example,ftp://hunter2.example"],
  ["A2A_ALLOWED_AGENT_ORIGINS", "http://"],
  ["A2A_SEND_TIMEOUT_SECONDS", "10m"],
  ["A2A_SEND_TIMEOUT_SECONDS", "Infinity"],
  ["A2A_SEND_ATTEMPTS", "1.5"],
  ["A2A_CARD_REFRESH_SECONDS", "0"],
  ["A2A_LOG_LEVEL", "loud"],
  ["A2A_PUBLIC_URL", "https://example.com/hunter2"],
  ["A2A_VAULT_KEYS", "hunter2"],
  ["A2A_RATE_LIMIT_WRITES", "0"],
  ["A2A_SIGN_IN_HOURS", "forever"],
])("%s=%s is refused by name, without its value", (name, value) => {
  expect(() => readConfig({ [name]: value })).toThrow(new RegExp(`^${name}: (?!.*hunter2)`));
});

test("every bad setting is named at once", () => {
  expect(() => readConfig({ A2A_LEASE_SECONDS: "1", A2A_LOG_LEVEL: "x" })).toThrow(/LEASE.*\n.*LOG_LEVEL/);
});

const KEY = Buffer.alloc(32, 0xfb);
const SIGN_IN = {
  A2A_OIDC_ISSUER: "https://id.example/realms/staff",
  A2A_OIDC_CLIENT_ID: "taskbay",
  A2A_OIDC_CLIENT_SECRET: "hunter2",
  A2A_PUBLIC_URL: "https://taskbay.example",
  A2A_VAULT_KEYS: KEY.toString("base64"),
};

test.each(Object.keys(SIGN_IN))(
  "sign-in without %s stops the start, and never means local identity",
  (name) => {
    expect(() => readConfig({ ...SIGN_IN, [name]: " " })).toThrow(new RegExp(`^${name}: sign-in needs it`));
  },
);

test.each(["A2A_OIDC_ISSUER", "A2A_PUBLIC_URL"])("sign-in takes http in %s only on this machine", (name) => {
  expect(() => readConfig({ ...SIGN_IN, [name]: "http://intranet.example" })).toThrow(
    `${name}: must be https`,
  );
  expect(readConfig({ ...SIGN_IN, [name]: "http://localhost:8080" }).oidc).not.toBeNull();
});

test("sign-in settings are read as people paste them", () => {
  const pasted = {
    ...SIGN_IN,
    A2A_OIDC_ISSUER: ` ${SIGN_IN.A2A_OIDC_ISSUER}/.well-known/openid-configuration`,
    A2A_PUBLIC_URL: "Taskbay.example/",
  };
  expect(readConfig(pasted)).toEqual(readConfig(SIGN_IN));
});

test("a vault key is the same key in hex, base64 and base64url", () => {
  const spellings = ["hex", "base64", "base64url"].map((encoding) => KEY.toString(encoding));
  expect(readConfig({ A2A_VAULT_KEYS: spellings.join(", ") }).vaultKeys).toEqual([KEY, KEY, KEY]);
});

test.each([
  ["https://id.example", "https://id.example"],
  ["https://id.example/ ", "https://id.example/"],
  ["ID.example/.well-known/openid-configuration", "https://id.example"],
])("the issuer %j has a final slash only as it was typed", (A2A_OIDC_ISSUER, issuer) => {
  expect(readConfig({ ...SIGN_IN, A2A_OIDC_ISSUER }).oidc.issuer).toBe(issuer);
});

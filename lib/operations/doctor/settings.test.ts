import { expect, test } from "vitest";
import { judgeSpace } from "./files";
import { checkNames, checkNode } from "./settings";

test.each([
  ["20.9.0", "failure"],
  ["20.18.3", "failure"],
  ["20.19.0", "ok"],
  ["100.0.0", "ok"],
])("Node.js %s: %s", (version, status) => expect(checkNode(version).status).toBe(status));

test.each([
  [50e6, "failure"],
  [500e6, "warning"],
  [5e9, "ok"],
])("%d bytes free: %s", (bytes, status) => expect(judgeSpace("/data", bytes).status).toBe(status));

test.each([
  ["A2A_DATABSE_URL", "failure", "A2A_DATABASE_URL"],
  ["a2a_public_url", "failure", "A2A_PUBLIC_URL"],
  ["TASKBAY_LOG_LEVEL", "failure", "A2A_LOG_LEVEL"],
  ["A2A_VAULT_KEY", "failure", "A2A_VAULT_KEYS"],
  ["A2A_SEND_TIMEOUT", "failure", "A2A_SEND_TIMEOUT_SECONDS"],
  ["DATABASE_URL", "warning", "A2A_DATABASE_URL"],
  ["A2A_SERVICE_HOST", "warning", "Remove it"],
])("%s is a %s that says %s, and not its value", (name, status, fix) => {
  const verdicts = checkNames({ [name]: "hunter2", PATH: "/bin", A2A_LEASE_SECONDS: "5", A2A_EMPTY: " " });
  expect(verdicts).toMatchObject([{ status, fix: expect.stringContaining(fix) }]);
  expect(JSON.stringify(verdicts)).not.toContain("hunter2");
});

import { expect, test } from "vitest";
import { NotSent } from "@/lib/platform/egress";
import { tooLarge } from "@/lib/platform/read-text";
import { failureIn, toFailure } from "./read-failure";

const rpc = (code, message = "No") => ({ jsonrpc: "2.0", id: 1, error: { code, message } });
const rest = (reason) => ({ error: { code: 400, message: "No", details: [{ reason }] } });

test.each([
  ...[-32001, -32002, -32005, -32008, -32009, -32700, -32601].map((code) => ["refused", 200, rpc(code)]),
  ...[401, 403, 413].map((status) => ["refused", status, undefined]),
  ["refused", 401, rpc(-32603)],
  ["refused", 404, rest("TASK_NOT_FOUND")],
  ["refused", 400, rest("CONTENT_TYPE_NOT_SUPPORTED")],
  ["refused", 404, { code: -32001, message: "As 0.3 says it over HTTP+JSON" }],
  ["refused", 200, { ...rpc(-32005), result: {} }],
  ["doubtful", 200, rpc(-32004)],
  ["doubtful", 500, rpc(-32602)],
  ["doubtful", 400, rest("UNSUPPORTED_OPERATION")],
  ...[-32603, -32006, -32000, 1].map((code) => ["unknown", 200, rpc(code)]),
  ...[302, 400, 404, 429, 500, 502, 504].map((status) => ["unknown", status, undefined]),
  ["unknown", 200, { error: "boom" }],
  ["unknown", 500, { result: { id: "t" } }],
])("the outcome is %s after HTTP %i with %j", (outcome, status, body) => {
  expect(failureIn(status, body).outcome).toBe(outcome);
});

test.each([
  [undefined],
  [{ result: {} }],
  [{ result: {}, error: null }],
  [{ result: {}, error: { code: 0 } }],
])("%j is no failure", (body) => expect(failureIn(200, body)).toBeNull());

test("the agent's own words are quoted as one short line that can be stored", () => {
  const { message } = failureIn(200, rpc(-32005, `a\u0000\nb${"c".repeat(5000)}`));
  expect(message).toContain("a\uFFFD bc");
  expect(message.length).toBeLessThan(400);
});

test.each([
  ["unsent", new NotSent("Could not connect.", false)],
  ["refused", new NotSent("That address is not allowed.", true)],
  ["unknown", new DOMException("Timed out", "TimeoutError")],
  ["unknown", Object.assign(new Error("reset"), { code: "ECONNRESET" })],
  ["unknown", tooLarge(1024)],
])("an interrupted call is %s after %s", (outcome, error) => {
  expect(toFailure(error).outcome).toBe(outcome);
});

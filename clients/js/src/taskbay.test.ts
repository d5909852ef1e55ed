import { json } from "node:stream/consumers";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { serveLoopback } from "@/e2e/support/loopback";
import { NotAllowedError, Taskbay } from "./index.js";

const CALL = { tool: "refund", args: { order: "A-17", amount: 40 } };
const PENDING = { id: "c1", status: "pending", approvalId: "a1", url: "http://taskbay.test/approvals/a1" };
const ALLOWED = { ...PENDING, status: "allowed", args: CALL.args, receipt: "r.e.c" };

const reply = (status, body, headers) => (response) =>
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
const problem = (status, code, headers) => reply(status, { code, detail: `Because of ${code}.` }, headers);
const drop = (response) => response.destroy();
const cutOff = (response) =>
  response.writeHead(200).write('{"id":"c1","status":"allowed"', () => drop(response));

/** Gives the answers in turn, and the last one from then on. Each is a JSON body or a function of the response. */
async function serve(...answers) {
  const requests = [];
  const server = await serveLoopback(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const answer =
      answers[requests.push({ path: request.url, headers: request.headers, body }) - 1] ?? answers.at(-1);
    (typeof answer === "function" ? answer : reply(200, answer))(response);
  });
  onTestFinished(server.close);
  return { ...server, requests, taskbay: new Taskbay({ url: server.origin, token: "secret-token" }) };
}

async function refusalOf(taskbay, call = CALL, options = {}) {
  const tool = vi.fn();
  const error = await taskbay.run(call, tool, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NotAllowedError);
  expect(tool).not.toHaveBeenCalled();
  return error;
}

afterEach(() => vi.useRealTimers());

describe("settings", () => {
  test("come from the environment, and may have stray spaces and slashes", async () => {
    const { origin, requests } = await serve(ALLOWED);
    vi.stubEnv("TASKBAY_URL", ` ${origin.toUpperCase()}//\n`);
    vi.stubEnv("TASKBAY_TOKEN", "\tsecret-token \r\n");
    await new Taskbay().ask(CALL);
    expect(requests).toMatchObject([
      { path: "/api/v1/calls", headers: { authorization: "Bearer secret-token" } },
    ]);
  });

  test.each([
    [{ url: " ", token: "secret" }, /TASKBAY_URL/],
    [{ url: "http://taskbay.test", token: "" }, /TASKBAY_TOKEN/],
    [{ url: "localhost:3000", token: "secret" }, /must look like/],
    [{ url: "http://taskbay.test/?key=secret", token: "secret" }, /must look like/],
    [{ url: "http://me:secret@taskbay.test", token: "secret" }, /must look like/],
    [{ url: "http://taskbay.test", token: "secret\nmore" }, /Copy it again/],
  ])("%j are refused with the cause, and without the secret", (settings, cause) => {
    expect(() => new Taskbay(settings)).toThrow(cause);
    expect(() => new Taskbay(settings)).not.toThrow(/secret/);
  });

  test("keep the token out of logs", async () => {
    const { taskbay } = await serve(drop);
    const error = await refusalOf(taskbay, CALL, { outageSeconds: 0 });
    expect(inspect([taskbay, error], { depth: null, showHidden: true })).not.toContain("secret-token");
  });
});

describe("asking", () => {
  test("repeats the same call under one Idempotency-Key through every kind of outage", async () => {
    const outages = [drop, PENDING, cutOff, reply(502, "<html>"), PENDING, problem(429, "rate_limited")];
    const { taskbay, requests } = await serve(...outages, ALLOWED);
    const call = { ...structuredClone(CALL), session: "s1" };
    const onWaiting = vi.fn(() => (call.args.amount = 4000));

    const approval = await taskbay.ask(call, { onWaiting });
    expect(approval).toEqual({ id: "c1", args: CALL.args, edited: false, receipt: "r.e.c" });
    expect(onWaiting.mock.calls).toEqual([[{ id: "c1", approvalId: "a1", url: PENDING.url }]]);
    expect(requests.map(({ body }) => body)).toEqual(
      [0, 0, 25, 25, 25, 25, 25].map((waitSeconds) => ({ ...CALL, session: "s1", waitSeconds })),
    );
    await taskbay.ask(CALL);
    expect(new Set(requests.map(({ headers }) => headers["idempotency-key"])).size).toBe(2);
  });

  test("gives up an attempt that the server never answers, and tries again", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    const { taskbay, requests } = await serve(() => vi.advanceTimersByTime(15_000), ALLOWED);
    await taskbay.ask(CALL);
    expect(requests).toHaveLength(2);
  });

  test.each([
    [{ ...PENDING, status: "denied", reason: "Too much." }, "denied", /refund was not run.*Too much\./],
    [{ ...PENDING, status: "spent" }, "spent", /may have run before/],
    [problem(401, "unauthenticated"), "unauthenticated", /Because of unauthenticated/],
    [problem(409, "key_reused"), "key_reused", /Because of key_reused/],
    [problem(429, "too_many_open_requests"), "too_many_open_requests", /Because of too_many/],
    [problem(429, "rate_limited", { "retry-after": "3600" }), "unreachable", /Because of rate_limited/],
    [reply(403, ALLOWED), "unexpected_answer", /HTTP 403/],
    [reply(200, "<html>Sign in</html>"), "unexpected_answer", /Check the address/],
    [[ALLOWED], "unexpected_answer", /Check the address/],
    ...[
      { status: "Allowed" },
      { status: true },
      { id: "" },
      { args: null },
      { args: [] },
      { receipt: null },
    ].map((flaw) => [{ ...ALLOWED, ...flaw }, "unexpected_answer", /Check the address/]),
  ])("runs nothing and does not retry after answer %# (%j)", async (answer, code, message) => {
    const { taskbay, requests } = await serve(answer, ALLOWED);
    expect(await refusalOf(taskbay)).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(requests).toHaveLength(1);
  });

  test.each([301, 302, 303, 307, 308])("does not follow a %i redirect", async (status) => {
    const elsewhere = await serve(ALLOWED);
    const { taskbay } = await serve(reply(status, ALLOWED, { location: elsewhere.origin }));
    expect(await refusalOf(taskbay)).toMatchObject({ code: "redirected" });
    expect(elsewhere.seen.connections).toBe(0);
  });

  test("runs nothing when the server stays down", async () => {
    const { taskbay, close } = await serve(ALLOWED);
    await close();
    const { code, message } = await refusalOf(taskbay, CALL, { outageSeconds: 0.5 });
    expect([code, message]).toEqual(["unreachable", expect.stringContaining("ECONNREFUSED")]);
  });

  test("ends when its signal is aborted, and names the call that still waits", async () => {
    const controller = new AbortController();
    const { taskbay, requests } = await serve(PENDING, () => controller.abort("Closed"));
    const { signal } = controller;
    expect(await refusalOf(taskbay, CALL, { signal })).toMatchObject({
      code: "aborted",
      cause: "Closed",
      call: { id: "c1" },
    });
    expect(await refusalOf(taskbay, CALL, { signal })).toMatchObject({ code: "aborted" });
    expect(requests).toHaveLength(2);
  });
});

describe("arguments", () => {
  const circle = {};
  circle.self = circle;

  test.each([
    [{ amount: NaN }, "args.amount is NaN"],
    [{ amount: -Infinity }, "args.amount is -Infinity"],
    [{ amount: 1n }, "args.amount is of type bigint"],
    [{ ids: [1, undefined] }, "args.ids[1] is undefined"],
    [{ ids: new Array(1) }, "args.ids[0] is undefined"],
    [{ a: { when: new Date(0) } }, "args.a.when is of type Date"],
    [{ to: new Map() }, "args.to is of type Map"],
    [{ bytes: new Uint8Array(1) }, "args.bytes is of type Uint8Array"],
    [{ toJSON: () => ({}) }, "args.toJSON is of type function"],
    [circle, "args.self contains itself"],
    [[1], "args must be a plain object"],
    [undefined, "args must be a plain object"],
  ])("that JSON would change are refused before anything is sent (%#)", async (args, cause) => {
    const { taskbay, requests } = await serve(ALLOWED);
    const { code, message } = await refusalOf(taskbay, { tool: "refund", args });
    expect([code, message, requests]).toEqual(["invalid_arguments", expect.stringContaining(cause), []]);
  });

  test("that are too large are refused before anything is sent", async () => {
    const { taskbay, requests } = await serve(ALLOWED);
    const { code } = await refusalOf(taskbay, { tool: "write", args: { content: "x".repeat(5 * 2 ** 20) } });
    expect([code, requests]).toEqual(["too_large", []]);
  });

  test("may have undefined properties, another order, and objects of another realm", async () => {
    const { taskbay } = await serve(ALLOWED);
    const args = runInNewContext('({ amount: 40, note: undefined, order: "A-17" })');
    expect(await taskbay.ask({ tool: "refund", args })).toMatchObject({ edited: false });
  });
});

describe("a guarded tool", () => {
  test("runs with the approved arguments, reports its result, and sends none of a framework's state", async () => {
    const args = { order: "A-17", amount: 25 };
    const { taskbay, requests } = await serve({ ...ALLOWED, args }, {});
    const tool = vi.fn(async ({ amount }) => ({ refunded: amount }));

    expect(await taskbay.guard("refund", tool)(CALL.args, { context: "private" })).toEqual({ refunded: 25 });
    expect(tool.mock.calls).toEqual([[args, { id: "c1", args, edited: true, receipt: "r.e.c" }]]);
    expect(requests.map(({ path, body }) => [path, body])).toEqual([
      ["/api/v1/calls", { ...CALL, waitSeconds: 0 }],
      ["/api/v1/calls/c1/result", { ok: true, output: { refunded: 25 } }],
    ]);
  });

  test("gives its own result or error when the report fails", async () => {
    const { taskbay, requests } = await serve(
      ALLOWED,
      problem(401, "unauthenticated"),
      ALLOWED,
      reply(404, ""),
    );
    expect(await taskbay.run(CALL, () => "done")).toBe("done");
    const failure = new RangeError("No such order");
    await expect(taskbay.run(CALL, () => Promise.reject(failure))).rejects.toBe(failure);
    expect(requests.at(-1).body).toEqual({ ok: false, output: "RangeError: No such order" });
  });

  const unwritable = { toJSON: () => JSON.parse("") };

  test.each([
    ["nothing", undefined, undefined],
    [
      "unusual values",
      { id: 2n ** 64n, rate: NaN, tags: new Set(["a"]) },
      { id: "18446744073709551616", rate: "NaN", tags: ["a"] },
    ],
    ["what is no JSON", unwritable, "[This output cannot be written as JSON.]"],
    ["too much", `a${"😀".repeat(300_000)}`, `a${"😀".repeat(74_999)}\n[Shortened from 600001 characters.]`],
  ])("may return %s", async (_name, output, reported) => {
    const { taskbay, requests } = await serve(ALLOWED, {});
    expect(await taskbay.run(CALL, () => output)).toBe(output);
    expect(requests[1].body).toEqual({ ok: true, output: reported });
  });
});

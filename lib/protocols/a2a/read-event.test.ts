import { describe, expect, test } from "vitest";
import { readEvent } from "./read-event";

const read = (event, encoding) => readEvent({ event, encoding })?.event;
const statusOf = (status) => read({ statusUpdate: { taskId: "t", status } }).status;
const partsOf = (parts, encoding) => read({ message: { messageId: "m", parts } }, encoding).message.parts;

const status = { state: "working" };
const parts = [{ text: "hi" }];
const artifact = { artifactId: "a", parts };

describe("an event's kind and task", () => {
  test.each([
    ["task", { task: { id: "t", status } }],
    ["task", { id: "t", status }],
    ["task", { kind: "task", id: "t", status }],
    ["task", { kind: "task", task: { id: "t", status } }],
    ["task", { kind: "task", id: "t", taskId: "t", status }],
    ["task", { id: "t", taskId: "t", status, artifacts: [artifact] }],
    ["status", { status_update: { task_id: "t", status } }],
    ["status", { taskId: "t", status }],
    ["status", { kind: "status-update", taskId: "t", status, message: { note: "unknown field" } }],
    ["status", { task: {}, message: null, statusUpdate: { taskId: "t", status } }],
    ["artifact", { artifactUpdate: { taskId: "t", artifact } }],
    ["artifact", { kind: "artifact-update", taskId: "t", artifact }],
    ["message", { msg: { taskId: "t", content: parts } }],
    ["message", { kind: "message", taskId: "t", role: "agent", parts }],
  ])("are read as %s from %j", (kind, frame) => {
    expect(read(frame)).toMatchObject({ kind, taskId: "t" });
  });

  test.each([
    [null],
    ["ping"],
    [[]],
    [{}],
    [{ status: "ok" }],
    [{ message: "ping" }],
    [{ task: {} }],
    [{ kind: "ping" }],
  ])("are absent from %j", (frame) => expect(read(frame)).toBeUndefined());
});

describe("a state", () => {
  test.each([
    ["TASK_STATE_CANCELLED", "CANCELED"],
    ["cancelled", "CANCELED"],
    ["input-required", "INPUT_REQUIRED"],
    [" Auth Required ", "AUTH_REQUIRED"],
    [3, "COMPLETED"],
  ])("spelled %j is %s", (state, expected) => {
    expect(statusOf({ state }).state).toBe(`TASK_STATE_${expected}`);
  });

  test.each([["paused"], ["not completed"], [""], [99], [true], [null], [{}]])(
    "spelled %j is unknown, with a warning",
    (state) => {
      const { event, warnings } = readEvent({ event: { taskId: "t", status: { state } } });
      expect([event.status.state, warnings[0].code]).toEqual(["TASK_STATE_UNSPECIFIED", "unknown_state"]);
    },
  );
});

test.each([
  ["2026-03-01T09:00:00.123456", "2026-03-01T09:00:00.123Z"],
  ["2026-03-01 09:00:00", "2026-03-01T09:00:00.000Z"],
  ["2026-03-01T09:00:00+02:00", "2026-03-01T07:00:00.000Z"],
  ["0001-01-01T00:00:00Z", null],
  ["2026-13-45T00:00:00Z", null],
  ["yesterday", null],
])("the timestamp %s is read as %s", (timestamp, expected) => {
  expect(statusOf({ ...status, timestamp }).timestamp).toBe(expected);
});

describe("a status", () => {
  const timestamp = "2026-03-01T09:00:00Z";
  const identity = (message, more) => statusOf({ state: "input-required", message, ...more }).identity;

  test("is identified by its message's ID, else by its time and content, else not at all", () => {
    expect(identity({ messageId: "m", parts }, { timestamp })).toBe("m");
    expect(identity({ parts }, { timestamp })).toBe(identity({ parts }, { timestamp }));
    expect(identity({ parts }, { timestamp })).not.toBe(identity({ parts: [{ text: "no" }] }, { timestamp }));
    expect(identity({ parts })).toBeNull();
  });

  test("has the same digest in either version and any order of keys", () => {
    const digest = (state, part) => statusOf({ state, message: { parts: [part] } }).digest;
    expect(digest("input-required", { kind: "data", data: { a: 1, b: 2 } })).toBe(
      digest("TASK_STATE_INPUT_REQUIRED", { data: { b: 2, a: 1 } }),
    );
  });

  test("is read even when it holds a number too large for JavaScript", () => {
    const message = JSON.parse('{"parts":[{"data":{"amount":1e999}}]}');
    expect(statusOf({ state: "completed", message }).state).toBe("TASK_STATE_COMPLETED");
  });
});

describe("parts", () => {
  test("of 0.3 become those of 1.0", () => {
    expect(
      partsOf([
        { kind: "text", text: "a", metadata: { b: 1 } },
        { kind: "data", data: { data: 1 } },
        { kind: "file", file: { bytes: "AA==", name: "f", mimeType: "x/y" } },
        { kind: "file", file: { uri: "https://example.test/f" } },
      ]),
    ).toEqual([
      { text: "a", metadata: { b: 1 } },
      { data: { data: 1 } },
      { raw: "AA==", filename: "f", mediaType: "x/y" },
      { url: "https://example.test/f" },
    ]);
  });

  test("lose their second `data` only in 0.3's protobuf encoding", () => {
    expect(partsOf([{ data: { data: { a: 1 } } }], "0.3-protobuf")).toEqual([{ data: { a: 1 } }]);
    expect(partsOf([{ data: { data: { a: 1 } } }])).toEqual([{ data: { data: { a: 1 } } }]);
  });

  test("of no known kind are left out with a warning", () => {
    const { event, warnings } = readEvent({
      event: { message: { parts: [{ video: 1 }, null, { data: 0 }] } },
    });
    expect([event.message.parts, warnings.map(({ code }) => code)]).toEqual([
      [{ data: 0 }],
      ["unknown_part"],
    ]);
  });
});

test("IDs that are missing or too long to index are replaced by stable ones", () => {
  const idOf = (message) => read({ message }).message.messageId;
  expect(idOf({ parts })).toBe(idOf({ parts }));
  expect(idOf({ parts })).not.toBe(idOf({ parts: [{ text: "other" }] }));
  expect(idOf({ parts, messageId: "x".repeat(9000) })).toHaveLength(64);
});

import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { drain, runFor, SECOND } from "@/e2e/support/drain";
import { codesOf, openWithAgents, textsOf } from "@/e2e/support/tasks";
import { artifactOf, chunk, says, status, task as remote } from "@/e2e/support/wire";
import { LIMITS, MiB } from "@/lib/platform/limits";
import { getObject } from "@/lib/platform/objects";

const bay = openWithAgents();
const EVENTS = [{ task: remote("WORKING") }, chunk("né "), chunk("🙂"), status("COMPLETED")];

async function archiveOf(task) {
  const { payload } = (await task.events()).find((event) => event.payload.archiveKeys);
  const pieces = await Promise.all(payload.archiveKeys.map((key) => getObject(task.organizationId, key)));
  return Buffer.concat(pieces).toString();
}

describe("a stream gives the same events as a clean one", () => {
  test.each(
    Object.entries({
      CRLF: (json) => `data: ${json}\r\n\r\n`,
      "CR alone": (json) => `data:${json}\r\r`,
      comments: (json) => `: ping\n\n: ping\ndata: ${json}\n\n`,
      "event, id and retry lines": (json) => `event: update\nid: 7\nretry: 10\ndata: ${json}\n\n`,
      "data over several lines": (json) => `data: ${json.replaceAll(",", ",\ndata: ")}\n\n`,
      "empty frames and pings": (json) =>
        `data:\n\ndata: {}\n\ndata: ping\n\ndata: {"result":null}\n\ndata: ${json}\n\ndata: [DONE]\n\n`,
      "empty events": (json) =>
        `data: {"result":{"message":{}}}\n\ndata: {"result":{"artifactUpdate":{}}}\n\ndata: ${json}\n\n`,
      "unknown fields": (json) => `data: {"trace":[1],${json.slice(1)}\n\n`,
      "an empty error beside the result": (json) => `data: {"error":{},${json.slice(1)}\n\n`,
      "no blank line at the end": (json) => `\n\ndata: ${json}`,
    }),
  )("with %s, read in small pieces", async (_, frame) => {
    const { task, call } = await bay.sent();
    const bytes = Buffer.from(EVENTS.map((event) => frame(call.envelope(event))).join(""));
    for (let at = 0; at < bytes.length; at += 31) await nextTurn(call.write(bytes.subarray(at, at + 31)));
    call.end();

    expect(await task.until("COMPLETED")).toMatchObject({ kind: "task", text: "né 🙂", warnings: [] });
    const streamed = (await task.events()).filter(({ source }) => source === "stream");
    expect(streamed.map(({ payload }) => payload.event)).toEqual(EVENTS);
  });
});

describe("what would vanish becomes a warning", () => {
  test("an error in mid-stream, after which GetTask decides", async () => {
    const { agent, task, call } = await bay.answered("WORKING");
    agent.task = remote("COMPLETED", { text: "AB" });
    call
      .stream(chunk("A"))
      .write(`data: ${JSON.stringify({ error: { code: -32603, message: "Out of credit" } })}\n\n`);
    const view = await task.until("COMPLETED");
    expect(view).toMatchObject({ text: "AB", trouble: null });
    expect(view.warnings).toEqual([
      { code: "stream_error", message: expect.stringContaining("Out of credit") },
    ]);
  });

  test("an integer that was rounded, whose digits the archive keeps", async () => {
    const { task, call } = await bay.answered("WORKING");
    const json = call.envelope(artifactOf([{ data: { order: 0 } }])).replace(":0}", ":9007199254740993}");
    call.write(`data: ${json}\n\n`).stream(status("COMPLETED"));
    expect(codesOf(await task.until("COMPLETED"))).toEqual(["number_rounded"]);
    expect(await archiveOf(task)).toBe(json);
  });
});

describe("large events", () => {
  test("a frame of 6 MiB is stored", async () => {
    const { task, call } = await bay.answered("WORKING");
    call.stream(chunk("x".repeat(6 * MiB)), status("COMPLETED"));
    const { text, warnings } = await task.until("COMPLETED");
    expect([text.length, warnings]).toEqual([6 * MiB, []]);
  });

  test("one past the limit gives a warning and polling, and the stream is never reopened", async () => {
    const { agent, task, call } = await bay.answered("WORKING");
    call.stream(chunk("x".repeat(LIMITS.streamEventBytes + MiB)));
    await agent.polled(3);
    agent.task = remote("COMPLETED", { text: "whole" });

    const view = await task.until("COMPLETED");
    expect([view.text, codesOf(view)]).toEqual(["whole", ["event_too_large"]]);
    expect([call.closed, agent.got("subscribe").length]).toEqual([true, 0]);
  });
});

describe("content", () => {
  test.each([70, 20_000])("nested %i levels deep is cut off, archived and survived", async (levels) => {
    const { task, call } = await bay.answered("WORKING");
    const deep = "[".repeat(levels) + "]".repeat(levels);
    const frame = call.envelope(artifactOf([{ data: "DEEP" }])).replace('"DEEP"', deep);
    call.write(`data: ${frame}\n\n`).stream(chunk("after"), status("COMPLETED"));

    const view = await task.until("COMPLETED");
    expect([view.text, codesOf(view)]).toEqual(["after", ["event_too_deep"]]);
    expect(await archiveOf(task)).toBe(frame);
  });

  test.each([
    ["NUL", "a\u0000b"],
    ["half a surrogate pair", "a\ud83db"],
  ])("with %s is stored with U+FFFD, and the original archived", async (_, text) => {
    const { task, call } = await bay.answered("WORKING");
    call.stream(chunk(text, { artifactId: text }), status("COMPLETED", says(text, text)));

    const view = await task.until("COMPLETED");
    expect([view.text, textsOf(view.messages)[1]]).toEqual(["a\uFFFDb", "a\uFFFDb"]);
    expect(codesOf(view)).toEqual(["text_replaced"]);
    expect(await archiveOf(task)).toBe(call.envelope(chunk(text, { artifactId: text })));
  });

  test("with a file's bytes leaves them out of the ledger, and the archive has the exact frame", async () => {
    const { task, call } = await bay.answered("WORKING");
    const raw = Buffer.from("the bytes of a file").toString("base64");
    const frame = ` ${call.envelope(artifactOf([{ raw, filename: "a.txt" }])).replaceAll(":", " : ")}`;
    call.write(`data: ${frame}\n\n`).stream(status("COMPLETED"));

    await task.until("COMPLETED");
    expect(JSON.stringify(await task.events())).not.toContain(raw);
    expect(await archiveOf(task)).toBe(frame);
  });

  test("that a person wrote reaches the agent unchanged, NUL included", async () => {
    const { task, call } = await bay.sent({}, { text: "a\u0000b" });
    expect(call.message.parts).toEqual([{ text: "a\u0000b" }]);
    expect((await task.view()).title).toBe("a\uFFFDb");
  });

  test.each([
    ["equal chunks all count", [chunk("ha"), chunk("ha"), chunk("ha"), status("COMPLETED")], "hahaha"],
    ["an append with no first chunk is kept", [chunk("tail"), status("COMPLETED")], "tail"],
    ["a final snapshot with no artifacts erases none", [chunk("A"), { task: remote("COMPLETED") }], "A"],
    ["nor does one with an empty artifact", [chunk("A"), { task: remote("COMPLETED", { text: "" }) }], "A"],
    [
      "chunks that end by being replaced show once",
      [chunk("A"), chunk("B"), chunk("AB", { append: false, lastChunk: true }), status("COMPLETED")],
      "AB",
    ],
  ])("%s", async (_, events, text) => {
    const { task, call } = await bay.answered("WORKING");
    call.stream(...events);
    expect((await task.until("COMPLETED")).text).toBe(text);
  });

  test("that is in both status.message and history shows once", async () => {
    const { task, call } = await bay.sent();
    const [first, last] = [says("m1", "Looking"), says("m2", "Done")];
    call.stream(status("WORKING", first), {
      task: remote("COMPLETED", { message: last, history: [call.message, first, last] }),
    });
    expect(textsOf((await task.until("COMPLETED")).messages)).toEqual(["Go", "Looking", "Done"]);
  });
});

describe("states and times", () => {
  test.each([[{ state: "paused" }], [{}]])(
    "%j shows as unknown, and is polled until it is known",
    async (odd) => {
      const { agent, task, call } = await bay.answered("WORKING");
      agent.task = remote("", { status: odd });
      call.stream({ statusUpdate: { taskId: "t1", status: odd } }).end();
      await agent.polled();
      const view = await task.view();
      expect(view).toMatchObject({ state: "TASK_STATE_UNSPECIFIED", finishedAt: null });
      expect(codesOf(view)).toEqual(["unknown_state"]);

      agent.task = remote("FAILED");
      await task.until("FAILED");
    },
  );

  test("an agent's clock that runs backwards changes neither the order nor the times shown", async () => {
    const { task, call } = await bay.answered("WORKING");
    const at = (timestamp, state, message) => ({
      statusUpdate: { taskId: "t1", status: { state, message, timestamp } },
    });
    call.stream(
      at("2999-03-01T09:00:00.123456", "working", says("m1", "one")),
      at("1999-03-01T09:00:00Z", "working", says("m2", "two")),
      at("0000-13-45", "completed", says("m3", "three")),
    );
    const view = await task.until("COMPLETED");
    expect(textsOf(view.messages)).toEqual(["Go", "one", "two", "three"]);
    expect(view.finishedAt >= view.createdAt && view.finishedAt < "2999").toBe(true);
  });

  test("a stream that stays open after completed is closed, and the task is finished before that", async () => {
    const { task, call } = await bay.answered("WORKING");
    const pings = setInterval(() => call.write(": ping\n\n"), 100);
    onTestFinished(() => clearInterval(pings));
    call.stream(status("COMPLETED"));
    await drain();
    expect((await task.view()).state).toBe("TASK_STATE_COMPLETED");
    await runFor(2 * SECOND);
    expect(call.closed).toBe(true);
  });
});

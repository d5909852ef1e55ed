import { beforeEach, expect, test, vi } from "vitest";
import { openWithAgents } from "@/e2e/support/tasks";
import { chunk, status } from "@/e2e/support/wire";
import { StreamCursor } from "@/lib/platform/stream-cursor";
import { toFrame } from "@/lib/protocols/a2a/client";
import { append } from "../ledger/append";
import { EMPTY_PROJECTION } from "../projection/projection";
import { StreamReader } from "./read-stream";
import { tryGetTask } from "./reconcile";

// A backlog takes tens of thousands of events, so the ledger here only notes their order.
vi.mock("../ledger/append", { spy: true });
vi.mock("./reconcile", { spy: true });

openWithAgents({ worker: false });

const RUNNING = { ...EMPTY_PROJECTION, state: "TASK_STATE_WORKING", remoteTaskId: "t1" };
const frameOf = (result) => toFrame({ text: JSON.stringify(result), result, altered: null });
const CHUNK = frameOf(chunk("a"));

let ledger, firstAppend;
beforeEach(() => {
  let appended;
  [ledger, firstAppend] = [[], new Promise((resolve) => (appended = resolve))];
  vi.mocked(append).mockImplementation(async (_, observations) => {
    for (const observation of observations) ledger.push(observation);
    appended();
    return observations.map(() => ({ projection: RUNNING, changed: true }));
  });
});

/** Reads a stream that has all of its frames ready. */
function read(id, frames, { signal = new AbortController().signal, gapless = true } = {}) {
  const left = frames.toReversed();
  const stream = {
    task: { id },
    frames: new StreamCursor(async () => () => left.pop() ?? null),
    close() {},
    gapless,
  };
  return new StreamReader(stream, RUNNING, { lease: { owner: id }, signal }).read();
}

const flood = (streams, events, more) =>
  Array.from({ length: streams }, (_, at) => read(`busy-${at}`, Array(events).fill(CHUNK), more));

test("under a backlog every stream keeps its order, and a question waits for no flood to end", async () => {
  const busy = flood(100, 600);
  await firstAppend;
  const before = ledger.length;
  await Promise.all([...busy, read("quiet", [CHUNK, frameOf(status("INPUT_REQUIRED"))])]);

  expect(ledger.findIndex(({ entry }) => entry.kind === "status.update") - before).toBeLessThan(30_000);
  const counts = {};
  expect(
    ledger.filter(({ task: { id }, key }) => key !== `${id}:${(counts[id] = (counts[id] ?? 0) + 1)}`),
  ).toEqual([]);
  expect(ledger).toHaveLength(60_002);
});

test("streams that wait in line end without reading on when their worker stops", async () => {
  const stop = new AbortController();
  const busy = flood(100, 600, { signal: stop.signal });
  await firstAppend;
  stop.abort();
  const before = ledger.length;
  await Promise.all(busy);
  expect(ledger.length - before).toBeLessThan(8000);
});

test("a stop keeps a short answer that has arrived whole", async () => {
  await read("short", [CHUNK, frameOf(status("COMPLETED"))], { signal: AbortSignal.abort() });
  expect(ledger.map(({ entry }) => entry.kind)).toEqual(["artifact.update", "status.update"]);
});

test("a stop does not finish a task whose missing chunks it could not ask for", async () => {
  const stop = new AbortController();
  vi.mocked(tryGetTask).mockImplementationOnce(async () => (stop.abort(new Error("Stopped")), null));
  const reading = read("late", [CHUNK, frameOf(status("COMPLETED"))], {
    signal: stop.signal,
    gapless: false,
  });
  await expect(reading).rejects.toThrow("Stopped");
  expect(ledger.map(({ entry }) => entry.kind)).toEqual(["artifact.update"]);
});

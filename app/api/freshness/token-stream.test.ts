import { expect, test } from "vitest";
import { refreshScheduler } from "@/lib/platform/refresh-scheduler";
import { tokenStream } from "./token-stream";

function watched(stillAllowed = async () => true) {
  const listeners = new Set();
  const watcher = (onToken) => {
    listeners.add(onToken);
    onToken("first");
    return () => listeners.delete(onToken);
  };
  return { listeners, stream: tokenStream(watcher, stillAllowed) };
}

test("a tab that closes frees its listener", async () => {
  const { listeners, stream } = watched();
  const tab = stream.getReader();
  expect(String((await tab.read()).value)).toContain("event: freshness\ndata: first\n\n");
  expect(listeners.size).toBe(1);
  await tab.cancel();
  expect(listeners.size).toBe(0);
});

test("while a page is rendered, only a first token goes out, and after it only the newest", async () => {
  const endPage = refreshScheduler.beginPage();
  const { listeners, stream } = watched();
  const tab = stream.getReader();
  await tab.read();
  const next = tab.read();
  for (const token of ["second", "third"]) {
    for (const tell of listeners) tell(token, "task");
    await new Promise(setImmediate);
  }
  endPage();
  expect(String((await next).value)).toContain("data: third\n\n");
  await tab.cancel();
});

test("an answer that nobody reads, as for HEAD or a tab that left early, takes no listener", async () => {
  const { listeners } = watched();
  await new Promise(setImmediate);
  expect(listeners.size).toBe(0);
});

test.each([async () => false, () => Promise.reject(new Error("Signed out"))])(
  "a reader who has lost access gets no further token, and frees its listener",
  async (refuse) => {
    const answers = [async () => true, refuse];
    const { listeners, stream } = watched(() => answers.shift()());
    const tab = stream.getReader();
    await tab.read();
    for (const tell of listeners) tell("second", "task");
    expect([(await tab.read()).done, listeners.size]).toEqual([true, 0]);
  },
);

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { StreamCursor } from "./stream-cursor";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** `send` takes items, null for the end, or an error. */
function listen() {
  const arrived = [];
  let wake;
  const take = () => {
    if (arrived[0] instanceof Error) throw arrived.shift();
    return arrived.shift();
  };
  const open = vi.fn(async (onArrival) => ((wake = onArrival), take));
  return { open, listener: new StreamCursor(open), send: (...items) => (arrived.push(...items), wake?.()) };
}

/** What the wait has given once `ms` have passed. */
async function after(ms, wait) {
  let outcome = "waiting";
  wait.then((value) => (outcome = value));
  await vi.advanceTimersByTimeAsync(ms);
  return outcome;
}

test("it connects once, at the first wait, and keeps what arrives after a silence", async () => {
  const { open, listener, send } = listen();
  expect(open).not.toHaveBeenCalled();
  expect(await after(10, listener.next(10))).toBe("silent");
  send({ n: 1 }, null);
  expect([await listener.next(10), await listener.next(10)]).toEqual([{ n: 1 }, "ended"]);
  expect([open.mock.calls.length, vi.getTimerCount()]).toEqual([1, 0]);
});

test("an item that is handled is no silence, and the first that is not ends the wait", async () => {
  const { listener, send } = listen();
  const handled = [];
  const wait = () => listener.next(100, ({ n }) => n > 0 && handled.push(n) > 0);
  const first = wait();
  await after(60, first);
  send({ n: 1 });
  expect([await after(99, first), await after(1, first)]).toEqual(["waiting", "silent"]);

  send({ n: 2 }, { n: 0 }, { n: 3 });
  expect([await wait(), handled]).toEqual([{ n: 0 }, [1, 2]]);
});

test("a failure comes after what arrived or was put back before it, and stays", async () => {
  const { listener, send } = listen();
  send({ n: 1 }, new Error("Broken"), { n: 2 });
  const item = await listener.next();
  await expect(listener.next()).rejects.toThrow("Broken");
  listener.putBack([item]);
  expect(await listener.next()).toEqual({ n: 1 });
  await expect(listener.next()).rejects.toThrow("Broken");
});

test("a failure to connect reaches the wait", async () => {
  await expect(new StreamCursor(() => Promise.reject(new Error("Refused"))).next()).rejects.toThrow(
    "Refused",
  );
});

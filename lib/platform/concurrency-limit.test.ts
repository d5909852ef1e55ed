import { expect, onTestFinished, test, vi } from "vitest";
import { ConcurrencyLimit } from "./concurrency-limit";

test("callers work in order, one who goes first excepted, and a failure frees its place", async () => {
  const line = new ConcurrencyLimit(1);
  const order = [];
  const note = (name, wait) => line.run(async () => order.push(name), wait);
  await Promise.allSettled([
    line.run(() => Promise.reject(new Error())),
    note("a"),
    note("b"),
    note("c", { first: true }),
  ]);
  expect(order).toEqual(["c", "a", "b"]);
});

test("who has waited too long leaves the line, and never works", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const line = new ConcurrencyLimit(1);
  const work = vi.fn(async () => "worked");
  const slow = line.run(() => new Promise((resolve) => setTimeout(resolve, 100)));
  const [impatient, patient] = [50, 150].map((ms) =>
    line.run(work, { limit: { ms, error: () => new Error("Too long") } }).catch(({ message }) => message),
  );
  await vi.runAllTimersAsync().then(() => slow);
  expect([await impatient, await patient, work.mock.calls.length, line.waiting]).toEqual([
    "Too long",
    "worked",
    1,
    0,
  ]);
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createRefreshScheduler, GAP_MS, LONGEST_GAP_MS, SLOW_PAGE_MS } from "./refresh-scheduler";

let turns, served;
const tab = (name) => () => served.push(name);
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

beforeEach(() => {
  vi.useFakeTimers();
  [turns, served] = [createRefreshScheduler(), []];
});
afterEach(() => vi.useRealTimers());

test("a tab has its turn at once, and the next when the page of the first is done", async () => {
  for (const name of "ab") turns.ask("all", tab(name));
  await pass(0);
  const end = turns.beginPage();
  await pass(5 * GAP_MS);
  expect(served).toEqual(["a"]);
  end();
  await pass(0);
  expect(served).toEqual(["a", "b"]);
});

test("a page that someone asks for meanwhile is waited for too", async () => {
  const endRefresh = turns.beginPage();
  turns.ask("all", tab("a"));
  await pass(GAP_MS);
  const endPage = turns.beginPage();
  endRefresh();
  await pass(GAP_MS);
  expect(served).toEqual([]);
  endPage();
  await pass(0);
  expect(served).toEqual(["a"]);
});

test("queues take turns, and one turn settles all that a tab asked for", async () => {
  const [a, b, c, d] = [..."abcd"].map(tab);
  for (const one of [a, b, c, d, d]) turns.ask("all", one);
  turns.ask("own", d);
  await vi.runAllTimersAsync();
  expect(served).toEqual(["a", "d", "b", "c"]);
});

test("a tab that asks again and again leaves the others their turns", async () => {
  const eager = () => (served.push("!"), turns.ask("own", eager));
  turns.ask("own", eager);
  for (const name of "ab") turns.ask("all", tab(name));
  await pass(4 * GAP_MS);
  expect(served.join("")).toBe("!a!b!");
});

test("a tab that has closed has no turn", async () => {
  const [a, b] = [..."ab"].map(tab);
  turns.ask("own", a);
  turns.ask("all", b);
  turns.withdraw(a);
  await vi.runAllTimersAsync();
  expect(served).toEqual(["b"]);
});

test("a page that hangs holds up turns only once", async () => {
  turns.beginPage();
  for (const name of "ab") turns.ask("all", tab(name));
  await pass(SLOW_PAGE_MS + GAP_MS);
  expect(served).toEqual(["a", "b"]);
});

test("turns go on amid pages that never let up", async () => {
  turns.beginPage();
  setInterval(turns.beginPage, GAP_MS);
  turns.ask("all", tab("a"));
  await pass(2 * SLOW_PAGE_MS);
  expect(served).toEqual(["a"]);
});

test("however many pages hang, a tab has its turn every few seconds", async () => {
  for (let count = 0; count < 500; count++) turns.beginPage();
  for (const name of "abc") turns.ask("all", tab(name));
  await pass(SLOW_PAGE_MS + LONGEST_GAP_MS);
  expect(served).toEqual(["a", "b"]);
});

test.each([20, 100, 600])(
  "200 tabs that are always outdated never pile up on pages of %i ms",
  async (costMs) => {
    const rendering = new Set();
    let most = 0;
    // The pages share one processor.
    setInterval(() => {
      most = Math.max(most, rendering.size);
      const share = 10 / rendering.size;
      for (const page of rendering) {
        page.leftMs -= share;
        if (page.leftMs > 0) continue;
        rendering.delete(page);
        page.end();
      }
    }, 10);
    for (let at = 0; at < 200; at++) {
      const turn = () => {
        served.push(at);
        rendering.add({ leftMs: costMs, end: turns.beginPage() });
        turns.ask("all", turn);
      };
      turns.ask("all", turn);
    }
    await pass(150_000);
    expect(most).toBeLessThan(10);
    expect(new Set(served).size).toBe(200);
  },
);

import { singleton } from "./singleton";

/**
 * One change can outdate hundreds of tabs, and each answers its token by having its page rendered again. So tabs
 * get their tokens in turns, whenever no page is being rendered, and a person who asks for one never queues behind
 * them. It is the token that waits and not the refresh, behind which the browser would queue that tab's actions.
 */

/** Time for a tab's refresh to arrive, before the next tab has its turn. */
export const GAP_MS = 15;
/** One slow page holds up turns no longer than this, and a turn waits for no page that begins later than this. */
export const SLOW_PAGE_MS = 1000;
/**
 * Many pages that take longer than that mean a process that is falling behind, and each refresh would add one more.
 * So the gap grows with the square of their number, up to this.
 */
export const LONGEST_GAP_MS = 2000;

export interface RefreshScheduler {
  /** Queues take turns with each other, so a short one is served soon. One turn answers all of a tab's requests. */
  ask(queue: string, turn: () => void): void;
  withdraw(turn: () => void): void;
  /** Call its result once, when the page is done. */
  beginPage(): () => void;
}

export function createRefreshScheduler(): RefreshScheduler {
  /** The queue that was served last stands last. */
  const queues = new Map<string, Set<() => void>>();
  const pages = new Set<Promise<void>>();
  /** Counts also the pages that turns no longer wait for. */
  let unfinished = 0;
  let serving = false;

  function withdraw(turn: () => void): void {
    for (const [name, queue] of queues) if (queue.delete(turn) && queue.size === 0) queues.delete(name);
  }

  function giveTurn(): void {
    const [[name, queue] = []] = queues;
    const [turn] = queue ?? [];
    if (!name || !queue || !turn) return;
    queues.delete(name);
    queues.set(name, queue);
    withdraw(turn);
    turn();
  }

  async function pagesDone(): Promise<void> {
    const end = performance.now() + SLOW_PAGE_MS;
    // Also with no page, so that changes which were found together share a turn.
    do await Promise.all(pages);
    while (pages.size > 0 && performance.now() < end);
  }

  async function serve(): Promise<void> {
    serving = true;
    while (queues.size > 0) {
      await pagesDone();
      giveTurn();
      const slow = Math.max(1, unfinished - pages.size);
      await new Promise((resolve) => setTimeout(resolve, Math.min(LONGEST_GAP_MS, GAP_MS * slow ** 2)));
    }
    serving = false;
  }

  return {
    ask(queue, turn) {
      queues.set(queue, (queues.get(queue) ?? new Set<() => void>()).add(turn));
      if (!serving) void serve();
    },
    withdraw,
    beginPage() {
      let done: () => void;
      const page = new Promise<void>((resolve) => (done = resolve));
      const end = (): void => {
        clearTimeout(limit);
        pages.delete(page);
        done();
      };
      const limit = setTimeout(end, SLOW_PAGE_MS);
      pages.add(page);
      unfinished++;
      return () => {
        unfinished--;
        end();
      };
    },
  };
}

export const refreshScheduler = singleton("freshness:turns", createRefreshScheduler);

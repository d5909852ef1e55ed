import { singleton } from "./singleton";

/**
 * One change can outdate hundreds of tabs, and each answers its token by having its page rendered again. So tabs
 * get their tokens in turns, whenever no page is being rendered, and a person who asks for one never queues behind
 * them. It is the token that waits and not the refresh, behind which the browser would queue that tab's actions.
 */

/** Time for a tab's refresh to arrive, before the next tab has its turn. */
export const GAP_MS = 15;
/** One slow page holds up turns no longer than this, and a turn waits for no page that begins later than this. */
export const PATIENCE_MS = 250;
/** Once a tab has waited this long, turns wait for no page. */
export const OVERDUE_MS = 30_000;

export interface Turns {
  /** Queues take turns with each other, so a short one is served soon. One turn settles all that a tab asked for. */
  ask(queue: string, turn: () => void): void;
  withdraw(turn: () => void): void;
  /** Call its result when the page is done. */
  beginPage(): () => void;
}

export function createTurns(): Turns {
  /** The queue that was served last stands last. Each has the time at which a turn was asked for. */
  const queues = new Map<string, Map<() => void, number>>();
  const pages = new Set<Promise<void>>();
  let serving = false;

  function withdraw(turn: () => void): void {
    for (const [name, queue] of queues) if (queue.delete(turn) && queue.size === 0) queues.delete(name);
  }

  function giveTurn(): void {
    const [[name, queue] = []] = queues;
    const [turn] = queue?.keys() ?? [];
    if (!name || !queue || !turn) return;
    queues.delete(name);
    queues.set(name, queue);
    withdraw(turn);
    turn();
  }

  function isOverdue(queue: Map<unknown, number>): boolean {
    const [askedAt = Infinity] = queue.values();
    return performance.now() > askedAt + OVERDUE_MS;
  }

  async function pagesDone(): Promise<void> {
    const end = performance.now() + PATIENCE_MS;
    // Also with no page, so that the changes which one look has found share a turn.
    do await Promise.all(pages);
    while (pages.size > 0 && performance.now() < end);
  }

  async function serve(): Promise<void> {
    serving = true;
    while (queues.size > 0) {
      if (![...queues.values()].some(isOverdue)) await pagesDone();
      giveTurn();
      await new Promise((resolve) => setTimeout(resolve, GAP_MS));
    }
    serving = false;
  }

  return {
    ask(queue, turn) {
      const asked = queues.get(queue) ?? new Map<() => void, number>();
      queues.set(queue, asked.set(turn, asked.get(turn) ?? performance.now()));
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
      const limit = setTimeout(end, PATIENCE_MS);
      pages.add(page);
      return end;
    },
  };
}

export const refreshTurns = singleton("freshness:turns", createTurns);

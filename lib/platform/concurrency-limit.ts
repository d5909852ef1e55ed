export interface WaitOptions {
  /** Goes ahead of all who wait. */
  first?: boolean;
  /** Gives up after this long, with this error. */
  limit?: { ms: number; error(): Error };
}

/** Lets a fixed number of callers work at a time. The others wait in order, holding nothing. */
export class ConcurrencyLimit {
  private working = 0;
  private readonly waiters: (() => void)[] = [];

  constructor(private readonly places: number) {}

  get waiting(): number {
    return this.waiters.length;
  }

  async run<T>(work: () => Promise<T>, wait: WaitOptions = {}): Promise<T> {
    if (this.working < this.places) this.working++;
    else await this.nextPlace(wait);
    try {
      return await work();
    } finally {
      const next = this.waiters.shift();
      if (next) next();
      else this.working--;
    }
  }

  private nextPlace({ first, limit }: WaitOptions): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer =
        limit &&
        setTimeout(() => {
          this.waiters.splice(this.waiters.indexOf(enter), 1);
          reject(limit.error());
        }, limit.ms);
      const enter = (): void => (clearTimeout(timer), resolve());
      this.waiters[first ? "unshift" : "push"](enter);
    });
  }
}

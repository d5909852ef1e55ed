/** Gives what has arrived, one item a call: undefined while there is nothing more, and null at the end. */
export type TakeNextItem<T> = () => T | null | undefined;

/** Makes the connection. It calls `onArrival` whenever there may be something new to take. */
type OpenStream<T> = (onArrival: () => void) => Promise<TakeNextItem<T>>;

/**
 * Reads a source that may fall silent, beginning at the first `next`. It is no async generator, because that keeps
 * promises and its last item alive between two items. Over thousands of slow streams, collecting those took half a core.
 */
export class StreamCursor<T extends object> {
  private take: TakeNextItem<T> = () => undefined;
  private waiter: (() => void) | null = null;
  private readonly returned: T[] = [];

  constructor(private open: OpenStream<T> | null) {}

  /**
   * The next item, unless `ms` pass in silence. Items that `handle` accepts are skipped, and start that time anew.
   * A failure comes after the items that arrived before it, and to every later call.
   */
  next(ms?: number, handle?: (item: T) => boolean): Promise<T | "silent" | "ended"> {
    this.open?.(this.wake).then(
      (take) => this.use(take),
      (error: unknown) => this.use(failing(error)),
    );
    this.open = null;
    return new Promise((resolve, reject) => {
      const end = (settle: () => void): void => {
        clearTimeout(timer);
        this.waiter = null;
        settle();
      };
      const timer = ms === undefined ? undefined : setTimeout(end, ms, () => resolve("silent"));
      this.waiter = () => {
        try {
          let item: ReturnType<TakeNextItem<T>>;
          while ((item = this.returned.shift() ?? this.take()) && handle?.(item)) timer?.refresh();
          if (item !== undefined) end(() => resolve(item ?? "ended"));
        } catch (error) {
          this.take = failing(error);
          end(() => reject(error));
        }
      };
      this.wake();
    });
  }

  /** They are read again, before anything else. */
  putBack(items: T[]): void {
    this.returned.unshift(...items);
  }

  private readonly wake = (): void => this.waiter?.();

  private use(take: TakeNextItem<T>): void {
    this.take = take;
    this.wake();
  }
}

const failing = (error: unknown) => (): never => {
  throw error;
};

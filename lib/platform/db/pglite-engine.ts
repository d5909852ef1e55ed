import { statfs } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PGlite, type Results, type Transaction } from "@electric-sql/pglite";
import { messageOf } from "../errors";
import { MiB } from "../limits";
import { log } from "../log";
import { databaseUnreachable, diskFull, outageOf } from "../outage";
import { typeParsers } from "./parsers";
import { connectFsync, DURABLE_START_PARAMS } from "./pglite-fsync";

/** Recovery writes a checkpoint, and may need two segments of the log for it. */
const ROOM_TO_RECOVER = 40 * MiB;

type Statements = Pick<Transaction, "query">;

/** A PGlite that stops at a panic. A real server would exit there; this one would go on in an undefined state. */
class Instance extends PGlite {
  panic: unknown = null;

  override async execProtocolStream(
    ...args: Parameters<PGlite["execProtocolStream"]>
  ): ReturnType<PGlite["execProtocolStream"]> {
    if (this.panic) throw databaseUnreachable(this.panic);
    return super.execProtocolStream(...args).catch((error: unknown) => {
      if (!(error instanceof Error && "severity" in error && error.severity === "PANIC")) throw error;
      this.panic = error;
      log.error({ reason: messageOf(error) }, "the embedded database stopped, and will be started again");
      // Closing it in good order would write a checkpoint, of memory that cannot be trusted.
      const { FS } = this.Module;
      for (const stream of FS.streams) if (stream) FS.close(stream);
      throw outageOf(error) ?? databaseUnreachable(error);
    });
  }
}

async function start(folder: string): Promise<Instance> {
  const instance = new Instance(folder, { startParams: DURABLE_START_PARAMS, parsers: typeParsers });
  await instance.waitReady;
  connectFsync(instance);
  return instance;
}

/** PGlite answers without I/O, so statements awaited one after another would starve timers and sockets. */
function yielding(target: Statements): Statements {
  return { query: (...args) => nextTurn().then(() => target.query(...args)) };
}

/**
 * As much of PGlite as the driver uses, with what a server's supervisor does: after a panic, which a full disk
 * causes, it starts the database again, and that recovers from its log.
 */
export class Engine {
  readonly ready = true;
  private restarting: Promise<Instance> | null = null;

  private constructor(
    private readonly folder: string,
    private instance: Instance,
  ) {}

  static async start(folder: string): Promise<Engine> {
    return new Engine(folder, await start(folder));
  }

  async query<T>(...args: Parameters<PGlite["query"]>): Promise<Results<T>> {
    return yielding(await this.running()).query(...args);
  }

  async transaction<T>(work: (tx: Statements) => Promise<T>): Promise<T> {
    let begun = false;
    try {
      return await (await this.running()).transaction((tx) => ((begun = true), work(yielding(tx))));
    } catch (error) {
      if (begun) throw error;
      // The driver waits for ever unless `work` is called, so the failure reaches it with the first statement.
      return work({ query: () => Promise.reject(error) });
    }
  }

  async close(): Promise<void> {
    await this.restarting?.catch(() => null);
    if (!this.instance.panic) await this.instance.close();
  }

  private async running(): Promise<Instance> {
    if (!this.instance.panic) return this.instance;
    return (this.restarting ??= this.restart().finally(() => (this.restarting = null)));
  }

  private async restart(): Promise<Instance> {
    const { bavail, bsize } = await statfs(this.folder);
    if (bavail * bsize < ROOM_TO_RECOVER) throw diskFull(this.instance.panic);
    return (this.instance = await start(this.folder).catch((cause: unknown) => {
      throw databaseUnreachable(cause);
    }));
  }
}

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import pg from "pg";
import { startSeparateWorker, startServer } from "../../e2e/support/command";
import { execute, startPostgres } from "../../e2e/support/postgres";
import { findPostgres } from "../../scripts/find-tools.mjs";

const LONGEST_SCENARIO_MS = 45 * 60_000;

/** What one scenario runs on: a PostgreSQL of its own, with fsync and default settings. It ends all that it started. */
export class Stage {
  #cleanups = [];
  #processes = [];

  static async open({ rounds, smoke }) {
    if (!findPostgres()) throw new Error("PostgreSQL was not found. Install it, or set TEST_POSTGRES_BIN.");
    const stage = Object.assign(new Stage(), {
      rounds,
      smoke,
      cluster: await startPostgres({ durable: true }),
    });
    stage.defer(() => stage.cluster.stop());
    return stage;
  }

  /** A smoke run only shows that the benchmark still works, and so takes the small size. */
  size(full, small) {
    return this.smoke ? small : full;
  }

  defer(cleanup) {
    this.#cleanups.unshift(cleanup);
  }

  async play(scenario) {
    let interrupt;
    const interrupted = new Promise(
      (_, reject) => (interrupt = (why) => reject(new Error(`Ended by ${why}.`))),
    );
    const limit = setTimeout(interrupt, LONGEST_SCENARIO_MS, "its time limit");
    process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
    try {
      return await Promise.race([scenario(this), interrupted]);
    } finally {
      clearTimeout(limit);
      process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
      for (const { output } of this.#processes) process.stderr.write(output.stderr.slice(0, 4000));
      for (const cleanup of this.#cleanups) await cleanup();
    }
  }

  /** An empty store: the `settings` that open it and, on PostgreSQL, its `url` and a `pool`. */
  async store(database = "postgres") {
    const dataDir = mkdtempSync(path.join(tmpdir(), "taskbay-bench-"));
    this.defer(() => rmSync(dataDir, { recursive: true }));
    const settings = {
      A2A_DATA_DIR: dataDir,
      A2A_RATE_LIMIT_READS: "1000000000",
      A2A_RATE_LIMIT_WRITES: "1000000000",
    };
    if (database === "pglite") return { settings };

    const name = `bench_${randomUUID().slice(0, 8)}`;
    await execute(`${this.cluster.url}/postgres`, `create database ${name}`);
    const url = `${this.cluster.url}/${name}`;
    const pool = new pg.Pool({ connectionString: url }).on("error", () => null);
    this.defer(() => pool.end());
    return { url, pool, settings: { ...settings, A2A_DATABASE_URL: url } };
  }

  /** The built product on the store: a web process and, on PostgreSQL, a separate worker. */
  async taskbay({ url, pool, settings }, { args = [], ...more } = {}) {
    const all = { ...settings, ...more };
    const web = await this.web({ url, settings: all }, args);
    const worker = url ? this.#keep(await startSeparateWorker(all)) : web;
    /** Calls /api/v1, and gives the body of a success. */
    async function api(...request) {
      const { status, body } = await web.api(...request);
      if (status >= 300) throw new Error(`${request[0]} ${request[1]} got ${status}: ${body.detail}`);
      return body;
    }
    return { web, worker, api, pool };
  }

  /** On PGlite, which allows one process, it has the worker in it. */
  async web({ url, settings }, args = []) {
    return this.#keep(await startServer(settings, [...args, ...(url ? ["--no-worker"] : [])]));
  }

  #keep(started) {
    this.#processes.push(started);
    this.defer(started.crash);
    return started;
  }
}

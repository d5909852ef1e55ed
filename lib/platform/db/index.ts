import { EventEmitter } from "node:events";
import { IsolationLevel, type TransactionOptions } from "@mikro-orm/core";
import type { SqlEntityManager } from "@mikro-orm/sql";
import { type Kysely, type RawBuilder, sql } from "kysely";
import { runtime } from "../runtime";
import { singleton } from "../singleton";
import { PREPARED_MARK } from "./prepared";
import { queueIfJob, lockLimitMs, retryWhileLocked } from "./waiting";

export { columnsOf } from "./columns";
export { sql };
export type Sql<T = unknown> = RawBuilder<T>;

/** An entity as `select *` returns it: nothing is missing, and what is empty is null. */
export type Row<Entity> = {
  [Column in keyof Entity as Column & string]-?: Exclude<Entity[Column], undefined>;
};

export interface Db {
  em: SqlEntityManager;
  /** Runs SQL with bound parameters. Columns come back in camelCase. */
  query<T>(statement: Sql<T>): Promise<T[]>;
  /** The row of a statement that always returns one. */
  queryOne<T>(statement: Sql<T>): Promise<T>;
  hasRows(statement: Sql): Promise<boolean>;
  /** For hints only, such as waking a worker: a crash can skip it. Outside a transaction it runs at once. */
  afterCommit(action: () => void): void;
}

export interface Tx extends Db {
  /** The database's clock when the transaction began. */
  now: Date;
  /** Runs inside the transaction once its work is done, for a write whose lock must be the last one taken. */
  beforeCommit(write: () => Promise<void>): void;
}

/** Emits "answer" whenever a statement has had one, which shows the database to be alive however busy it is. */
export const activity = singleton("db:activity", () => new EventEmitter().setMaxListeners(0));

function connect(em: SqlEntityManager, inTurn: typeof queueIfJob = (run) => run()): Db {
  const executor = em.getTransactionContext<Kysely<unknown>>() ?? em.getConnection().getClient<unknown>();
  const query: Db["query"] = async (statement) => {
    const { rows } = await inTurn(() => statement.execute(executor));
    activity.emit("answer");
    return camelCase(rows);
  };
  return {
    em,
    query,
    queryOne: async (statement) => only(await query(statement)),
    hasRows: async (statement) => (await query(statement)).length > 0,
    afterCommit: (action) => action(),
  };
}

function camelCase<T>(rows: T[]): T[] {
  const columns = Object.keys(rows[0] ?? {});
  if (!columns.some((name) => name.includes("_"))) return rows;
  const names = columns.map((name) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
  return rows.map((row) =>
    Object.fromEntries(Object.values(row ?? {}).map((value, at) => [names[at], value])),
  );
}

/**
 * For single statements. Never inside a transaction: on PGlite's one connection that deadlocks. One that can
 * meet a task's lock belongs in a transaction, where waiting for it takes no connection.
 */
export function db(): Db {
  return connect(runtime().database.orm.em.fork(), queueIfJob);
}

/** For what must not wait behind the process's own work: renewing its leases, and its readiness probe. */
export function dbOutsidePool(): Pick<Db, "query"> {
  const { orm, queryOutsidePool } = runtime().database;
  const compiler = orm.em.getConnection().getClient();
  return {
    query: async (statement) => camelCase((await queryOutsidePool(statement.compile(compiler))).rows),
  };
}

/**
 * PostgreSQL takes a query with many checks of grants for a costly one, and compiles it for seconds in order to
 * save milliseconds. Set for each transaction, because PgBouncer keeps no setting of a connection.
 */
const NO_JIT = sql`set_config('jit', 'off', true)`;

/** By default it plans for a spinning disk, and reads all of a small table such as the grants again for each row. */
const NO_DISK_SEEKS = sql`set_config('random_page_cost', '1.1', true)`;

/**
 * A process that is frozen or cut off would otherwise keep its locks for ever. It loses them before the leases
 * of those who wait behind it run out.
 */
function idleLimitMs(): number {
  const { config, database } = runtime();
  return database.embedded ? 0 : Math.round(0.7 * Math.max(config.leaseMs, 10_000));
}

export const lockLimit = (ms: number): Sql => sql`set_config('lock_timeout', ${String(ms)}, true)`;

/** It is rolled back and run again when it finds something locked, so `work` must do nothing that cannot be repeated. */
export function transaction<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
  return retryWhileLocked((lockMs) => tryTransaction(work, lockMs));
}

/** One try, for a caller that has something better to do than wait when `isLockTimeout`. */
export async function tryTransaction<T>(
  work: (tx: Tx) => Promise<T>,
  lockMs = lockLimitMs("later"),
): Promise<T> {
  const idleLimit = String(idleLimitMs());
  const lastWrites: (() => Promise<void>)[] = [];
  const actions: (() => void)[] = [];
  const result = await inTransaction({}, async (connection) => {
    const { now } = await connection.queryOne(
      prepared(sql<{ now: Date }>`
        select now(), ${NO_JIT} as jit, ${lockLimit(lockMs)} as lock_limit,
          set_config('idle_in_transaction_session_timeout', ${idleLimit}, true)`),
    );
    const outcome = await work({
      ...connection,
      now,
      beforeCommit: (write) => lastWrites.push(write),
      afterCommit: (action) => actions.push(action),
    });
    for (const write of lastWrites) await write();
    return outcome;
  });
  for (const action of actions) action();
  return result;
}

/** Several reads that all see one moment, or one that is too intricate for `db()`. */
export function snapshot<T>(read: (db: Db) => Promise<T>): Promise<T> {
  return retryWhileLocked((lockMs) =>
    inTransaction({ isolationLevel: IsolationLevel.REPEATABLE_READ, readOnly: true }, async (connection) => {
      await connection.query(prepared(sql`select ${NO_JIT}, ${NO_DISK_SEEKS}, ${lockLimit(lockMs)}`));
      return read(connection);
    }),
  );
}

function inTransaction<T>(options: TransactionOptions, work: (db: Db) => Promise<T>): Promise<T> {
  return runtime()
    .database.orm.em.fork()
    .transactional((em) => work(connect(em)), options);
}

export function only<T>([row]: T[]): T {
  if (row === undefined) throw new Error("The statement returned no row.");
  return row;
}

/**
 * Has each connection plan the statement once. For one that runs all the time and takes longer to plan than to run.
 * It must find its rows by their keys, since one plan serves all values, and have only a few different texts.
 */
export function prepared<T>(statement: Sql<T>): Sql<T> {
  const known = runtime().database.orm.config.get("migrations").migrationsList?.length ?? 0;
  return sql<T>`${sql.raw(`${PREPARED_MARK} ${known} */`)} ${statement}`;
}

/** Many rows as one parameter, typed like the table they are meant for. Keys are its column names. */
export function rowsLike(table: string, rows: object[]): Sql {
  return sql`json_populate_recordset(null::${sql.table(table)}, ${JSON.stringify(rows)}::text::json)`;
}

/** Makes transactions that share the key take turns. */
export async function lockKey(tx: Tx, ...key: string[]): Promise<void> {
  await tx.query(sql`select pg_advisory_xact_lock(hashtextextended(${JSON.stringify(key)}, 0))`);
}

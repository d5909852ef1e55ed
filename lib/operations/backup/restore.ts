import type { Config } from "@/lib/platform/config";
import { db, sql, transaction, type Tx } from "@/lib/platform/db";
import { lockDirectory } from "@/lib/platform/directory-lock";
import { messageOf, systemCodeOf, TaskbayError } from "@/lib/platform/errors";
import { keyRing } from "@/lib/platform/key-ring";
import { objectStore } from "@/lib/platform/objects/store";
import { runtime } from "@/lib/platform/runtime";
import { withConnection } from "../open";
import { schema } from "../schema";
import { stampIdentity } from "../store/check";
import { hasEmbeddedDatabase, recordDatabaseLocation, storeIdOf } from "../store/find";
import { describeDatabase } from "../store/location";
import { requireObjectsUnowned, writeOwnerRecord } from "../store/owner-record";
import { countSecretsByKey } from "../stored-secrets.sql";
import {
  appliedMigrations,
  isTaskbayTable,
  listTables,
  tableNamesOf,
  type Table,
  unknownMigration,
} from "./catalogue.sql";
import { checkAuditTrails } from "./check-audit";
import { type BackupEntry, type Header, invalidBackup, type ReportProgress, type Trailer } from "./format";
import { readArchive } from "./read-archive";
import { countRows, loadRows, replaceAllRows, applyBackupSettings, tableNamesSql } from "./rows.sql";
import { withholdQueuedWork, type WithheldWork } from "./withhold-queued-work";

export interface RestoreOptions {
  progress: ReportProgress;
  /** Restores an archive whose audit trail does not verify. */
  acceptDamage?: boolean;
  /** Uses objects that belong to another copy of the store, which then stops. */
  takeOver?: boolean;
}

export interface Restored extends Trailer, WithheldWork {
  takenAt: string;
  rows: number;
  /** Vault keys that restored secrets are encrypted with, and that this process does not have. */
  missingKeyIds: string[];
  /** What is wrong with the audit trails, where that was accepted. */
  auditProblems: string[];
}

/** What a store's first start records by itself. */
const FIRST_AUDIT_ACTIONS = ["organization.created", "member.added", "invitation.created"];

/** Reads the archive through before it opens the target, and then restores it in one transaction. */
export async function restore(config: Config, file: string, options: RestoreOptions): Promise<Restored> {
  const read = (step: string): AsyncGenerator<BackupEntry, void> =>
    readArchive(file, (done, total) => options.progress(step, done, total));
  for await (const entry of read("Checking")) {
    const newer = entry.type === "header" && unknownMigration(entry.header.migrations);
    if (newer) throw invalidBackup(`A newer Taskbay wrote this backup (${newer}). Upgrade to restore it.`);
  }
  // This may be a move away from the embedded database, whose server must not go on.
  const unlock =
    config.databaseUrl !== null && hasEmbeddedDatabase(config) ? await lockDirectory(config.dataDir) : null;
  return withConnection(config, async ({ orm }) => {
    // The migrator prepares itself outside any transaction, which on PGlite would wait for ours.
    await orm.migrator.getExecuted();
    const entries = read("Restoring");
    const restored = await transaction((tx) => restoreFrom(tx, entries, options)).finally(() =>
      entries.return(),
    );
    await recordDatabaseLocation(await storeIdOf(db()));
    return restored;
  }).finally(() => unlock?.());
}

async function next(entries: AsyncGenerator<BackupEntry, void>): Promise<BackupEntry | null> {
  const step = await entries.next();
  return step.done ? null : step.value;
}

async function restoreFrom(
  tx: Tx,
  entries: AsyncGenerator<BackupEntry, void>,
  { acceptDamage, takeOver }: RestoreOptions,
): Promise<Restored> {
  let entry = await next(entries);
  if (entry?.type !== "header") throw new Error("An archive begins with its header.");
  const { header } = entry;
  await applyBackupSettings(tx);
  const ownTables = await clearTarget(tx);

  await migrateTo(tx, header.migrations.length);
  const tables = await ownTables();
  const listed = matchTablesToSchema(header, tables);
  await replaceAllRows(tx, tables, async () => {
    for (entry = await next(entries); entry?.type === "rows"; entry = await next(entries)) {
      const table = listed.get(entry.table);
      if (!table)
        throw invalidBackup(`The backup has rows of ${entry.table}, a table that it does not list.`);
      await loadRows(tx, table, entry.lines);
    }
  }).catch(refuseBadRows);
  await finishRows(tx, header, listed);
  await migrateTo(tx, schema.migrations.length);

  const current = await ownTables();
  await tx.query(sql`analyze ${tableNamesSql(current)}`);
  const auditProblems = await checkAuditTrails(tx);
  if (auditProblems.length > 0 && !acceptDamage)
    throw invalidBackup(`${auditProblems.join(" ")} To restore it as it is, pass --accept-damage.`);
  const storeId = await storeIdOf(tx);
  if (!takeOver) await requireObjectsUnowned(tx, storeId);
  const resumed = await withholdQueuedWork(tx, current, { takenAt: header.takenAt });

  const present = (await keyRing()).map(({ id }) => id);
  const missingKeyIds = (await countSecretsByKey(tx))
    .map(({ keyId }) => keyId)
    .filter((id) => !present.includes(id));
  const rows = header.tables.reduce((sum, table) => sum + table.rows, 0);
  // Last, because a rollback does not take objects back, nor the owner record that the original may still need.
  const trailer = await storeObjects(entry, entries);
  await writeOwnerRecord(tx, storeId, await stampIdentity(tx, 0));
  return { ...trailer, ...resumed, takenAt: header.takenAt, rows, missingKeyIds, auditProblems };
}

/** Refuses a store that anyone has used, and empties one that was only started. Returns how to list its tables. */
async function clearTarget(tx: Tx): Promise<() => Promise<Table[]>> {
  // A process that starts meanwhile waits here, where it would migrate.
  await tx.query(sql`select pg_advisory_xact_lock(hashtext('taskbay:migrate'))`);
  const applied = await appliedMigrations(tx);
  const before = await listTables(tx);
  const own = applied.length > 0 ? before.filter(isTaskbayTable) : [];
  if (own.length > 0) {
    // Looked at twice, so that a store which is in use is refused without being locked.
    await requireUnused(tx, applied);
    await tx.query(sql`lock table ${tableNamesSql(own)}`);
    await requireUnused(tx, applied);
    await replaceAllRows(tx, own, async () => {});
  }
  const others = tableNamesOf(before.filter((table) => !own.includes(table)));
  return async () => (await listTables(tx)).filter(({ name }) => !others.includes(name));
}

async function requireUnused(tx: Tx, applied: string[]): Promise<void> {
  const used = sql<{ used: boolean }>`
    select (select count(*) from organizations) > 1 or (select count(*) from users) > 1 or exists (select from agents)
      or exists (select from security_audit_events where actor_type <> 'system' or action <> all(${FIRST_AUDIT_ACTIONS}::text[]))
      as used`;
  if (!unknownMigration(applied) && !(await tx.queryOne(used)).used) return;
  throw new TaskbayError(
    "store_not_empty",
    `The store in ${describeDatabase(runtime().config)} has data, so nothing was restored. Restore into a new data directory or an empty database.`,
  );
}

/** Up or down, until the first `count` migrations are the ones applied. */
async function migrateTo(tx: Tx, count: number): Promise<void> {
  const { migrator } = runtime().database.orm;
  const transaction = tx.em.getTransactionContext();
  const applied = (await appliedMigrations(tx)).length;
  const names = tableNamesOf(schema.migrations);
  if (applied < count) await migrator.up({ migrations: names.slice(applied, count), transaction });
  if (applied > count) await migrator.down({ migrations: names.slice(count, applied), transaction });
}

/** Each table of the archive, with its columns in the archive's order and their types from the database. */
function matchTablesToSchema({ tables: listed }: Header, tables: Table[]): Map<string, Table> {
  const unfit = (what: string): never => {
    throw invalidBackup(`The backup's ${what} does not fit the schema that it names.`);
  };
  for (const { name } of tables)
    if (!tableNamesOf(listed).includes(name)) unfit(`list of tables, which lacks ${name},`);
  const matched = listed.map(({ name, columns }): [string, Table] => {
    const known = tables.find((table) => table.name === name)?.columns ?? unfit(`table ${name}`);
    const find = (column: string): Table["columns"][number] =>
      known.find((one) => one.name === column) ?? unfit(`column ${name}.${column}`);
    return [name, { name, columns: columns.map(find) }];
  });
  return new Map(matched);
}

/** The SQLSTATE classes 22 and 23 are a malformed value and a broken constraint. */
function refuseBadRows(error: unknown): never {
  if (!/^2[23]/.test(String(systemCodeOf(error)))) throw error;
  throw invalidBackup(`The database refuses the backup's rows (${messageOf(error)}).`, error);
}

async function finishRows(tx: Tx, { tables, sequences }: Header, listed: Map<string, Table>): Promise<void> {
  for (const { name, rows } of tables) {
    const table = listed.get(name);
    if (!table || (await countRows(tx, table)) !== rows)
      throw invalidBackup(`The backup does not hold the ${rows} rows of ${name} that it lists.`);
  }
  for (const { name, lastValue } of sequences)
    await tx.query(sql`select setval(quote_ident(${name})::regclass, ${lastValue}::text::bigint)`);
}

async function storeObjects(
  first: BackupEntry | null,
  rest: AsyncGenerator<BackupEntry, void>,
): Promise<Trailer> {
  let trailer: Trailer = { objects: 0, damagedObjects: 0 };
  // Read to the very end, where the checksum is.
  for (let entry = first; entry; entry = await next(rest)) {
    if (entry.type === "object") await objectStore().write(entry.organizationId, entry.digest, entry.bytes);
    if (entry.type === "trailer") trailer = entry.trailer;
  }
  return trailer;
}

import { inParallel } from "../measure";
import { peopleSql, planSql } from "./company";

/**
 * Replaces the models' rows by a copy for each task of the plan. It copies only what lists read: no ledger, and
 * messages only of open tasks. The audit facts are numbered anew, and so their chain does not verify.
 */

const ENDED = "p.model_id in (select id from bench.tasks where terminal_at is not null)";
const BY_REQUEST = "(select task_id from public.decision_requests where id = request_id)";

/** Eighteen words of 50,000, the first of them far more often than the last. */
const FILLER = Array(18).fill("to_hex(floor(50000 ^ random())::bigint * 2654435761 % 16777213)");

/** How each table names its task, which tasks get its rows, and the columns that follow no general rule. */
const TABLES = {
  security_audit_events: {
    set: { sequence: "row_number() over (order by p.n, x.sequence)" },
  },
  task_search: {
    task: "id",
    set: {
      terms: `array_to_tsvector(string_to_array(p.words, ' ') || array['order', p.n::text, ${FILLER}])`,
      terminal_at: `case when ${ENDED} then p.ended_at end`,
      available_at: "null",
      lease_owner: "null",
      lease_until: "null",
    },
  },
  tasks: {
    task: "id",
    set: {
      title: "'Order ' || p.n || ': ' || p.words",
      terminal_at: `case when ${ENDED} then p.ended_at end`,
    },
  },
  task_commands: {},
  task_assignments: {},
  task_assignment_events: {},
  inbox_snoozes: {},
  decision_requests: { set: { expires_at: "p.at + interval '7 days'" } },
  decision_revisions: { task: BY_REQUEST },
  decisions: { task: BY_REQUEST },
  notifications: {},
  notification_recipients: {
    task: "(select task_id from public.notifications where id = notification_id)",
    set: { read_at: `case when ${ENDED} then p.at end` },
  },
  message_projections: { only: `not ${ENDED}` },
};

const EMPTIED = ["outbox_messages", "audit_checkpoints", "audit_checkpoint_jobs", "sync_cursors"];

function valueOf({ name, type, serial }) {
  const kept = `x.${name}`;
  const unlessNull = (value) => `case when ${kept} is not null then ${value} end`;
  if (serial) return `nextval('${serial}')`;
  if (name === "organization_id") return kept;
  if (type === "timestamptz") return `${kept} + p.shift`;
  if (type === "uuid") {
    const planned = /(agent|membership|user)_id$/.exec(name);
    return planned
      ? unlessNull(`p.${planned[0]}`)
      : `(p.stamp || right(replace(${kept}::text, '-', ''), 20))::uuid`;
  }
  return /_key$|^remote_(task|context)_id$/.test(name) ? `${kept} || p.n` : kept;
}

async function copy({ query }, table) {
  const { set = {}, only = "true" } = TABLES[table];
  const columns = await query(`
    select column_name as name, udt_name as type, pg_get_serial_sequence('${table}', column_name) as serial
    from information_schema.columns where table_schema = 'public' and table_name = '${table}' and is_generated = 'NEVER'`);
  await query(`
    insert into ${table} (${columns.map(({ name }) => name)})
    select ${columns.map((column) => set[column.name] ?? valueOf(column))}
    from bench.plan p, lateral (select * from bench.${table} where model_id = p.model_id offset 0) x where ${only}`);
}

/** `query` runs any statements and gives the last one's rows, on up to `connections` at once. */
export async function fill(database, size, modelIds) {
  const { connections } = database;
  // Neither triggers nor foreign keys fire for a replica.
  const query = (statements) =>
    database.query(`set session_replication_role = replica; set maintenance_work_mem = '512MB';
      set work_mem = '${connections > 1 ? 256 : 32}MB'; set jit = off; ${statements}`);
  const tables = Object.keys(TABLES);
  const each = (list, work) => inParallel(list.length, connections, (at) => work(list[at]));

  await query(peopleSql() + planSql(size, modelIds));
  for (const [table, { task = "task_id" }] of Object.entries(TABLES))
    await query(`create table bench.${table} as select *, ${task} as model_id from ${table}`);
  await query(`truncate tasks, security_audit_events, ${EMPTIED} cascade`);

  // Building an index afterwards is many times faster than keeping it up.
  const indexes = await query(`
    select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition from pg_index
    where indrelid = any('{${tables}}'::regclass[]) and indexrelid not in (select conindid from pg_constraint)
    order by pg_get_indexdef(indexrelid) ~ 'USING gin' desc`);
  await query(`drop index ${indexes.map(({ name }) => name)}`);
  await each(tables, (table) => copy({ query }, table));
  await each(indexes, ({ definition }) => query(definition));
  await query("update audit_chains set position = (select max(sequence) from security_audit_events)");
  // What autovacuum would have done over the years.
  await each(tables, (table) => database.query(`vacuum (analyze) ${table}`));
  await database.query("analyze agents, access_grants, memberships, team_memberships, users");
  await database.query("checkpoint");
}

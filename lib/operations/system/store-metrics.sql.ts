import { type Sql, sql } from "@/lib/platform/db";
import { DUE_LATER, DUE_NOW, OUTBOX_LAG, SCHEDULED, TROUBLED_JOBS, WATCHED_QUEUES } from "./queues";
import { LIVE, SEEN_IN_LAST_HOUR } from "./workers";

export interface StoreMetric {
  help: string;
  /** A subquery for the one value, or for each value of a label. */
  value: Sql | { label: string; by: Record<string, Sql> };
}

const count = (from: Sql): Sql => sql`(select count(*) from ${from})`;
const age = (column: string, from: Sql): Sql =>
  sql`(select coalesce(extract(epoch from now() - min(${sql.ref(column)})), 0) from ${from})`;

function byLabel(label: string, values: string[], value: (one: string) => Sql): StoreMetric["value"] {
  return { label, by: Object.fromEntries(values.map((one) => [one, value(one)])) };
}

const leased = (table: string, when: Sql): Sql =>
  count(sql`${sql.table(table)} job where ${when} and job.lease_until is not null`);
const unresolved = (status: string): Sql =>
  sql`task_commands where status = ${sql.lit(status)} and resolution is null`;
const OPEN_APPROVALS = sql`decision_requests where closed_at is null`;

/** Of the whole store. Each reads a partial index of what is unfinished, so history costs nothing. */
export const STORE_METRICS: Record<string, StoreMetric> = {
  taskbay_outbox_lag_seconds: {
    help: "How long the oldest message that could run has waited for a worker.",
    value: OUTBOX_LAG,
  },
  taskbay_outbox_due: {
    help: "Messages whose time has come, and that no worker holds.",
    value: count(sql`outbox_messages job where ${DUE_NOW}`),
  },
  taskbay_streams_open: {
    help: "Streams from agents that workers are reading.",
    value: count(sql`task_subscriptions job where ${DUE_LATER} and status = 'streaming'`),
  },
  taskbay_subscriptions_failing: {
    help: "Open tasks whose agent could not be asked about them the last time.",
    value: count(sql`task_subscriptions job where ${SCHEDULED} and last_error is not null`),
  },
  taskbay_tasks_open: {
    help: "Tasks that have not finished.",
    value: count(sql`tasks where terminal_at is null`),
  },
  taskbay_calls_open: {
    help: "Calls that wait for people, or whose approval has not been collected.",
    value: count(sql`tasks where terminal_at is null and kind = 'call'`),
  },
  taskbay_commands_uncertain: {
    help: "Commands that may or may not have reached their agent, and that nobody has resolved.",
    value: count(unresolved("uncertain")),
  },
  taskbay_commands_failed: {
    help: "Commands that failed, and that nobody has resolved.",
    value: count(unresolved("failed")),
  },
  taskbay_approvals_open: {
    help: "Approval requests that are open.",
    value: count(OPEN_APPROVALS),
  },
  taskbay_approval_oldest_age_seconds: {
    help: "The age of the oldest open approval request.",
    value: age("created_at", OPEN_APPROVALS),
  },
  taskbay_jobs_troubled: {
    help: "Jobs whose last attempt went wrong.",
    value: byLabel("status", ["retrying", "failed"], (status) =>
      count(sql`(${TROUBLED_JOBS}) troubled where status = ${status}`),
    ),
  },
  taskbay_jobs_running: {
    help: "Jobs that a worker holds.",
    value: byLabel("queue", WATCHED_QUEUES, (table) => leased(table, DUE_LATER)),
  },
  taskbay_leases_overdue: {
    help: "Jobs whose lease has run out, and that no worker has taken over.",
    value: byLabel("queue", WATCHED_QUEUES, (table) => leased(table, DUE_NOW)),
  },
  taskbay_workers: {
    help: "Workers that report, and those that fell silent in the last hour.",
    value: {
      label: "status",
      by: {
        live: count(sql`worker_heartbeats where ${LIVE}`),
        silent: count(sql`worker_heartbeats where ${SEEN_IN_LAST_HOUR} and not ${LIVE}`),
      },
    },
  },
  taskbay_agents_failing: {
    help: "Enabled agents whose last card check failed.",
    value: count(sql`agents where enabled and failed_checks > 0`),
  },
  taskbay_audit_chains_refused: {
    help: "Audit trails that Taskbay refuses to sign.",
    value: count(sql`audit_checkpoint_jobs where refusal is not null`),
  },
};

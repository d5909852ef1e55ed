import { sqlMigration } from "./sql-migration";

const TABLES = ["outbox_messages", "task_subscriptions"];

export const traces = sqlMigration(
  "Migration0010_Traces",
  TABLES.map((table) => `alter table ${table} add column traceparent text`),
  TABLES.map((table) => `alter table ${table} drop column traceparent`),
);

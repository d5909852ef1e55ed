import { sqlMigration } from "./sql-migration";

export const messagePieces = sqlMigration(
  "Migration0016_MessagePieces",
  [
    "alter table message_projections add column progress_json json",
    `create index ix_tasks_projected on tasks (projection_version)
      where redacted_at is null and (terminal_at is null or condition is not null)`,
  ],
  ["drop index ix_tasks_projected", "alter table message_projections drop column progress_json"],
);

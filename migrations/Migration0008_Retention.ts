import { dueIndex, LEASE_COLUMNS, trigger, within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const ledgerRefuses = (events: string): string =>
  `create or replace trigger append_only before ${events} on task_events
    for each statement execute function task_events_append_only_fn()`;

const REDACTION = [
  `alter table tasks add column redacted_at timestamptz(3),
    add constraint ck_tasks_redacted check (redacted_at is null or terminal_at is not null)`,
  ...trigger(
    "tasks",
    "tombstone",
    "update",
    "row",
    `if old.redacted_at is not null and (new.redacted_at, new.title, new.event_count)
      is distinct from (old.redacted_at, old.title, old.event_count) then
      raise exception 'a redacted task never has content again';
    end if;
    return new`,
  ),
  ledgerRefuses("update or truncate"),
  ...trigger(
    "task_events",
    "redacted_only",
    "delete",
    "row",
    `if not exists (select from tasks where id = old.task_id and redacted_at is not null) then
      raise exception '% is append-only', tg_table_name;
    end if;
    return old`,
  ),
  `create index ix_tasks_retained on tasks (organization_id, terminal_at, id)
    where terminal_at is not null and redacted_at is null`,
  `create index ix_task_commands_redacted on task_commands (message_id) where opens_task and payload_object_key is null`,
  `create index ix_outbox_messages_troubled on outbox_messages (organization_id) where last_error is not null`,

  `create table retention_policies (
    id uuid not null,
    days int not null,
    ${LEASE_COLUMNS},
    primary key (id),
    constraint fk_retention_policies_id foreign key (id) references organizations (id)
  )`,
  dueIndex("retention_policies"),
];

const COLLECTION = [
  `create table task_objects (
    task_id uuid not null,
    digest text not null,
    organization_id uuid not null,
    primary key (task_id, digest),
    ${within("task_objects", "task_id", "tasks")}
  )`,
  `insert into task_objects (task_id, digest, organization_id)
    select task_id, digest, organization_id from artifact_access
    union select task_id, payload_object_key, organization_id from task_commands where payload_object_key is not null
    union select task_id, json_array_elements_text(payload_json -> 'archiveKeys'), organization_id from task_events
    union select task_id, json_array_elements(payload_json -> 'files') ->> 'digest', organization_id from task_events`,
  `create index ix_task_objects_digest on task_objects (organization_id, digest)`,

  `create table stored_objects (
    organization_id uuid not null,
    digest text not null,
    written boolean not null default false,
    put_at timestamptz(3),
    put_for uuid,
    check_at timestamptz(3),
    turn uuid not null default gen_random_uuid(),
    removals int not null default 0,
    spares_json jsonb not null default '[]',
    primary key (organization_id, digest),
    constraint fk_stored_objects_organization_id foreign key (organization_id) references organizations (id)
  )`,
  `create index ix_stored_objects_check on stored_objects (organization_id, check_at) where check_at is not null`,

  `create table collection_jobs (
    id uuid not null,
    swept_at timestamptz(3),
    listed_at timestamptz(3),
    created_at timestamptz(3) not null default now(),
    ${LEASE_COLUMNS},
    primary key (id),
    constraint fk_collection_jobs_id foreign key (id) references organizations (id)
  )`,
  `insert into collection_jobs (id, available_at) select id, now() from organizations`,
  dueIndex("collection_jobs"),
  `create index ix_outbox_messages_spent on outbox_messages (status, created_at) where status in ('processed', 'failed')`,
];

const DOWN = [
  `drop table collection_jobs, stored_objects, task_objects, retention_policies`,
  `drop index ix_outbox_messages_spent, ix_outbox_messages_troubled, ix_task_commands_redacted`,
  `drop function task_events_redacted_only_fn, tasks_tombstone_fn cascade`,
  ledgerRefuses("update or delete or truncate"),
  `alter table tasks drop column redacted_at`,
];

export const retention = sqlMigration("Migration0008_Retention", [...REDACTION, ...COLLECTION], DOWN);

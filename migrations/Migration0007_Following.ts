import { dueIndex, LEASE_COLUMNS, within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const UP = [
  `alter table agents add column adopts_tasks boolean not null default false`,
  `alter table tasks add column imported boolean not null default false`,
  `create index ix_tasks_imported on tasks (agent_id, created_at) where imported`,
  `alter table task_subscriptions add column paced boolean not null default true, add column turn_at timestamptz(3)`,

  `create table task_references (
    organization_id uuid not null,
    task_id uuid not null,
    remote_task_id text not null,
    primary key (task_id, remote_task_id),
    ${within("task_references", "task_id", "tasks")}
  )`,
  `create index ix_task_references_remote on task_references (organization_id, remote_task_id)`,

  `create table task_push_registrations (
    id uuid not null,
    organization_id uuid not null,
    task_id uuid not null,
    status text not null default 'pending',
    desired boolean not null default true,
    remote_config_id text,
    window_started_at timestamptz(3),
    window_count int not null default 0,
    ${LEASE_COLUMNS},
    primary key (id),
    constraint uq_task_push_registrations_task unique (task_id),
    ${within("task_push_registrations", "task_id", "tasks")},
    constraint task_push_registrations_status_check
      check (status in ('pending', 'registering', 'active', 'deleting', 'deleted', 'failed'))
  )`,
  dueIndex("task_push_registrations"),

  `create table sync_cursors (
    id uuid not null,
    organization_id uuid not null,
    agent_id uuid not null,
    tenant text not null,
    resource_key text not null,
    status text not null,
    page_token text,
    watermark timestamptz(3),
    pass_json jsonb,
    refused_at timestamptz(3),
    ${LEASE_COLUMNS},
    primary key (id),
    constraint uq_sync_cursors_resource unique (organization_id, agent_id, tenant, resource_key),
    ${within("sync_cursors", "agent_id", "agents")},
    constraint sync_cursors_status_check check (status in ('pending', 'syncing', 'stopped', 'unsupported'))
  )`,
  dueIndex("sync_cursors"),

  `create table poll_budgets (
    id uuid not null,
    organization_id uuid not null,
    running timestamptz(3),
    sign_in timestamptz(3),
    waiting timestamptz(3),
    quiet_until timestamptz(3),
    recounted_at timestamptz(3) not null default now(),
    primary key (id),
    ${within("poll_budgets", "id", "agents")}
  )`,
];

const DOWN = [
  `drop table poll_budgets, sync_cursors, task_push_registrations, task_references`,
  `alter table task_subscriptions drop column paced, drop column turn_at`,
  `alter table tasks drop column imported`,
  `alter table agents drop column adopts_tasks`,
];

export const following = sqlMigration("Migration0007_Following", UP, DOWN);

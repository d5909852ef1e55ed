import { trigger, within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const FENCED = [
  "security_audit_events",
  "task_events",
  "task_commands",
  "outbox_messages",
  "task_subscriptions",
  "task_push_registrations",
  "sync_cursors",
  "task_search",
  "agents",
  "escalation_policies",
  "audit_checkpoint_jobs",
  "retention_policies",
  "collection_jobs",
];

const up = [
  `create table store_identity (
    id int not null,
    stamp text not null,
    generation int not null,
    seen_at timestamptz(3) not null,
    primary key (id)
  )`,
  `create table restored_tasks (
    organization_id uuid not null,
    task_id uuid not null,
    restored_at timestamptz(3) not null,
    primary key (task_id),
    ${within("restored_tasks", "task_id", "tasks")}
  )`,
  // An earlier release let a restored task's requests be approved at once.
  `insert into restored_tasks (organization_id, task_id, restored_at)
    select t.organization_id, t.id, restored.at from tasks t join (
      select organization_id, max(created_at) as at from security_audit_events where action = 'store.restored'
      group by organization_id) restored using (organization_id)
    where t.terminal_at is null and t.created_at < restored.at`,
  // A statement of Taskbay's begins with a comment that counts the migrations it knows. Nobody else's does.
  `create function refuse_older_release() returns void language plpgsql as $$
    begin
      if not starts_with(current_query(), '/* prepared ') then return; end if;
      if (select count(*) from agent_taskbay_migrations)
        > coalesce(substring(left(current_query(), 40) from '^/[*] prepared for schema ([0-9]+)')::int, 0) then
        raise exception 'A newer Taskbay has upgraded this database, so this process can change nothing. Stop it, and start the newer release.';
      end if;
    end $$`,
  // On PostgreSQL the stamp ends in this table's OID, and a dump that is loaded makes the table anew.
  `create function store_was_replaced() returns boolean language sql stable as $$
    select exists (select from store_identity where split_part(stamp, '/', 3) not in ('', tableoid::text)) $$`,
  ...FENCED.flatMap((table) =>
    trigger(
      table,
      "release_fence",
      "insert or update",
      "statement",
      "perform refuse_older_release(); return null",
    ),
  ),
];

const down = [
  ...FENCED.map((table) => `drop function ${table}_release_fence_fn cascade`),
  "drop function refuse_older_release",
  "drop function store_was_replaced",
  "drop table restored_tasks",
  "drop table store_identity",
];

export const copies = sqlMigration("Migration0013_Copies", up, down);

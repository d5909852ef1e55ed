import { sqlMigration } from "./sql-migration";

const up = [
  `alter table agents add column anonymous_check_json jsonb`,
  `create index ix_notifications_bypassed on notifications (organization_id, created_at)
    where kind = 'approval.bypassed'`,
  // Agents went past requests before this was recorded, and a review of their tasks finds those.
  `insert into outbox_messages (id, organization_id, topic, aggregate_type, aggregate_id, subject_id, status, available_at)
    select gen_random_uuid(), organization_id, 'task.review', 'task', id, id, 'pending', now() from tasks t
    where redacted_at is null and kind = 'task' and exists (
      select from decision_requests r where r.task_id = t.id and r.closed_at is not null and not exists (
        select from task_commands c where c.task_id = t.id and c.approval_id = r.id and c.status = 'succeeded'))`,
];

const down = [`drop index ix_notifications_bypassed`, `alter table agents drop column anonymous_check_json`];

export const bypasses = sqlMigration("Migration0023_Bypasses", up, down);

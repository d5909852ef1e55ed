import { sqlMigration } from "./sql-migration";

const up = [
  `alter table tasks add column chunk_position bigint`,
  `drop index ix_tasks_open`,
  `create index ix_tasks_open on tasks (organization_id, id)
    include (agent_id, skill_id, started_by_membership_id, waits_for, waiting_since, hold, terminal_at) where terminal_at is null`,
];

const down = [
  `drop index ix_tasks_open`,
  `create index ix_tasks_open on tasks (organization_id, id) where terminal_at is null`,
  `update task_projections p set state_json = (
      select json_object_agg(key, case key when 'position' then to_json(t.chunk_position) else value end) from json_each(p.state_json))
    from tasks t where (t.id, t.projection_version) = (p.task_id, p.projection_version) and t.chunk_position is not null`,
  `alter table tasks drop column chunk_position`,
];

export const load = sqlMigration("Migration0012_Load", up, down);

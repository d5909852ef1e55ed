import { sqlMigration } from "./sql-migration";

const up = [
  `create index ix_tasks_agent_done on tasks (organization_id, agent_id, terminal_at, id) where terminal_at is not null`,
  `create index ix_decision_requests_closed on decision_requests (organization_id, closed_at) where closed_at is not null`,

  // What pg_trgm would do, but that is an extension, which not every account may create.
  `create function trigrams_of(typed text) returns text[] language sql immutable strict parallel safe as $$
    select array(select substr(plain, generate_series(1, length(plain) - 2), 3) from lower(normalize(typed)) plain) $$`,
  `create index ix_tasks_title on tasks using gin (trigrams_of(title), (array[agent_id])) where terminal_at is not null`,

  `drop index ix_task_search_terms`,
  `alter table task_search add column agent_id uuid, add column terminal_at timestamptz(3)`,
  `update task_search s set agent_id = t.agent_id, terminal_at = t.terminal_at from tasks t where t.id = s.id`,
  `create index ix_task_search_open on task_search using gin (terms, (array[agent_id])) where terminal_at is null`,
  `create index ix_task_search_done on task_search using gin (terms, (array[agent_id])) where terminal_at is not null`,
];

const down = [
  `alter table task_search drop column agent_id, drop column terminal_at`,
  `create index ix_task_search_terms on task_search using gin (terms)`,
  `drop index ix_tasks_agent_done, ix_tasks_title, ix_decision_requests_closed`,
  `drop function trigrams_of`,
];

export const lists = sqlMigration("Migration0011_Lists", up, down);

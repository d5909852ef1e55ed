import { within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const up = [
  `create table gateway_tasks (
    task_id uuid not null,
    organization_id uuid not null,
    token_id uuid not null,
    context_id text not null,
    primary key (task_id),
    ${within("gateway_tasks", "task_id", "tasks")},
    ${within("gateway_tasks", "token_id", "api_tokens")}
  )`,
  `create index ix_gateway_tasks_context on gateway_tasks (token_id, context_id)`,
  `alter table task_commands add column is_relayed boolean not null default false`,
];

const down = [`alter table task_commands drop column is_relayed`, `drop table gateway_tasks`];

export const gatewayTasks = sqlMigration("Migration0022_GatewayTasks", up, down);

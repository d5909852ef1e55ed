import { within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const up = [
  `alter table agents add column eras_json jsonb, add column moved_at timestamptz(3)`,
  `create table tools (
    id uuid not null,
    organization_id uuid not null,
    agent_id uuid not null,
    name text not null,
    definition text not null,
    digest text not null,
    accepted_definition text,
    accepted_digest text,
    reported_digest text,
    reported_at timestamptz(3),
    presence text not null,
    changed_at timestamptz(3) not null,
    seen_at timestamptz(3) not null,
    primary key (id),
    ${within("tools", "agent_id", "agents")},
    constraint uq_tools_name unique (agent_id, name)
  )`,
  `create index ix_tools_unaccepted on tools (agent_id) where digest is distinct from accepted_digest`,
  `create table tool_definitions (
    id uuid not null,
    organization_id uuid not null,
    agent_id uuid not null,
    digest text not null,
    definition text not null,
    primary key (id),
    ${within("tool_definitions", "agent_id", "agents")},
    constraint uq_tool_definitions_digest unique (agent_id, digest)
  )`,

  `alter table calls add column definition_digest text, add column tool_changed boolean not null default false,
    add column relayed boolean not null default false,
    add column running_until timestamptz(3), add column result_owed boolean not null default false`,
  `create index ix_calls_result_owed on calls (token_id, fingerprint) where result_owed`,

  `create table mcp_sessions (
    id uuid not null,
    organization_id uuid not null,
    token_id uuid not null,
    client_json jsonb,
    server_json jsonb,
    log_level text,
    subscribed_uris_json jsonb not null default '[]',
    cancelled_json jsonb not null default '[]',
    expires_at timestamptz(3) not null,
    primary key (id),
    ${within("mcp_sessions", "token_id", "api_tokens")}
  )`,
  `create unique index uq_mcp_sessions_shared on mcp_sessions (token_id) where client_json is null`,
  `create index ix_mcp_sessions_token on mcp_sessions (token_id, expires_at)`,
];

const down = [
  `drop table mcp_sessions, tool_definitions, tools`,
  `alter table calls drop column definition_digest, drop column tool_changed, drop column relayed, drop column running_until, drop column result_owed`,
  `alter table agents drop column eras_json, drop column moved_at`,
];

export const toolServers = sqlMigration("Migration0021_ToolServers", up, down);

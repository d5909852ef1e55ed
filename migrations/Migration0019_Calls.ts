import { trigger, within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const up = [
  `alter table api_tokens add column agent_id uuid, add ${within("api_tokens", "agent_id", "agents")},
    add constraint uq_api_tokens_organization_id unique (organization_id, id)`,
  `alter table tasks drop constraint tasks_kind_check,
    add constraint tasks_kind_check check (kind in ('task', 'message', 'call'))`,
  `alter table decision_executions alter column command_id drop not null, alter column message_id drop not null`,
  `create index ix_decision_requests_refused on decision_requests (agent_id, closed_at)
    where status in ('rejected', 'changes_requested')`,

  `create table revision_contents (
    id uuid not null,
    organization_id uuid not null,
    action_json json not null,
    likeness_json jsonb not null,
    title text not null,
    summary text not null,
    bytes int not null,
    primary key (id),
    ${within("revision_contents", "id", "decision_revisions")}
  )`,
  ...trigger(
    "revision_contents",
    "append_only",
    "update or truncate",
    "statement",
    "raise exception '% is append-only', tg_table_name",
  ),

  `create table calls (
    id uuid not null,
    organization_id uuid not null,
    agent_id uuid not null,
    token_id uuid not null,
    membership_id uuid not null,
    task_id uuid,
    session text,
    tool text not null,
    args_digest text not null,
    fingerprint text not null,
    key_digest text,
    attempt_digest text,
    answered_attempt_digest text,
    ruling text,
    rules_json jsonb not null,
    title text,
    content text,
    waiting_until timestamptz(3),
    answered_at timestamptz(3),
    ok boolean,
    output text,
    reported_at timestamptz(3),
    redacted_at timestamptz(3),
    created_at timestamptz(3) not null default now(),
    primary key (id),
    ${within("calls", "agent_id", "agents")},
    ${within("calls", "token_id", "api_tokens")},
    ${within("calls", "membership_id", "memberships")},
    ${within("calls", "task_id", "tasks")},
    constraint calls_ruling_check check (ruling in ('approve', 'reject')),
    constraint ck_calls_decider check ((ruling is null) <> (task_id is null))
  )`,
  `create unique index uq_calls_key on calls (token_id, key_digest) where key_digest is not null`,
  `create unique index uq_calls_attempt on calls (token_id, attempt_digest) where attempt_digest is not null`,
  `create unique index uq_calls_task on calls (task_id) where task_id is not null`,
  `create index ix_calls_agent on calls (agent_id, id)`,
  `create index ix_calls_not_approved_by_rule on calls (agent_id, id) where ruling is distinct from 'approve'`,
  `create index ix_calls_tool on calls (agent_id, lower(tool), id)`,
  `create index ix_calls_answered on calls (token_id, answered_attempt_digest) where task_id is not null`,
  `create index ix_calls_token on calls (token_id, id)`,
  `create index ix_calls_session on calls (agent_id, session, id) where session is not null`,
  `create index ix_calls_reviewed on calls (token_id, fingerprint, id) where task_id is not null`,
  `create index ix_calls_retained on calls (organization_id, created_at) where task_id is null and redacted_at is null`,

  `create table receipt_keys (
    id uuid not null,
    public_jwk_json jsonb not null,
    ciphertext text not null,
    key_id text not null,
    retired_at timestamptz(3),
    created_at timestamptz(3) not null default now(),
    primary key (id)
  )`,
];

const down = [
  `drop table receipt_keys, calls, revision_contents`,
  `drop index ix_decision_requests_refused`,
  `drop function revision_contents_append_only_fn`,
  `alter table decision_executions alter column command_id set not null, alter column message_id set not null`,
  `alter table tasks drop constraint if exists tasks_kind_check,
    add constraint tasks_kind_check check (kind in ('task', 'message'))`,
  `alter table api_tokens drop column agent_id, drop constraint uq_api_tokens_organization_id`,
];

export const calls = sqlMigration("Migration0019_Calls", up, down);

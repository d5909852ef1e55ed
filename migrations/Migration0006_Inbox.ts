import { appendOnly, dueIndex, LEASE_COLUMNS, trigger, within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const TASKS = [
  `alter table tasks add column waits_for text, add column waiting_since timestamptz(3),
    add constraint tasks_waits_for_check check (waits_for in ('question', 'sign_in', 'approval', 'held', 'lost'))`,
  // When a wait began was not kept, and the task's last change or latest request is the nearest to it.
  `update tasks t set version = version + 1,
    waiting_since = least(updated_at, (select max(created_at) from decision_requests where task_id = t.id and t.hold = 'held')),
    waits_for = case
      when condition = 'lost' then 'lost'
      when hold = 'held' and exists (
        select from task_projections p where p.task_id = t.id and p.projection_version = t.projection_version
          and p.state_json->'ask'->>'type' = 'unreadable' and p.state_json->>'heldByHand' = 'false') then 'held'
      when hold = 'held' then 'approval'
      when state = 'TASK_STATE_AUTH_REQUIRED' then 'sign_in'
      else 'question' end
    where terminal_at is null
      and (condition = 'lost' or hold = 'held' or state in ('TASK_STATE_INPUT_REQUIRED', 'TASK_STATE_AUTH_REQUIRED'))`,
  `create index ix_tasks_done on tasks (organization_id, terminal_at, id) where terminal_at is not null`,

  `create table task_search (
    id uuid not null,
    organization_id uuid not null,
    terms tsvector,
    characters int not null default 0,
    ${LEASE_COLUMNS},
    primary key (id),
    ${within("task_search", "id", "tasks")}
  )`,
  `insert into task_search (id, organization_id, available_at) select id, organization_id, now() from tasks`,
  dueIndex("task_search"),
  `create index ix_task_search_terms on task_search using gin (terms)`,
];

const OWNERSHIP = [
  `create table task_assignments (
    id uuid not null,
    organization_id uuid not null,
    task_id uuid not null,
    assignee_membership_id uuid,
    claimed_at timestamptz(3),
    handed_at timestamptz(3),
    due_at timestamptz(3),
    escalation_level int not null default 0,
    escalated_at timestamptz(3),
    primary key (id),
    constraint uq_task_assignments_task unique (task_id),
    ${within("task_assignments", "task_id", "tasks")},
    ${within("task_assignments", "assignee_membership_id", "memberships")}
  )`,
  `create index ix_task_assignments_assignee on task_assignments (assignee_membership_id, task_id)`,

  `create table task_assignment_events (
    id uuid not null,
    organization_id uuid not null,
    task_id uuid not null,
    sequence bigserial,
    kind text not null,
    actor_membership_id uuid,
    assignee_membership_id uuid,
    due_at timestamptz(3),
    cause text,
    subject text,
    step int,
    target_name text,
    reached_json jsonb,
    created_at timestamptz(3) not null default now(),
    primary key (id),
    constraint uq_task_assignment_events_step unique (task_id, cause, subject, step),
    ${within("task_assignment_events", "task_id", "tasks")},
    ${within("task_assignment_events", "actor_membership_id", "memberships")},
    ${within("task_assignment_events", "assignee_membership_id", "memberships")},
    constraint task_assignment_events_kind_check
      check (kind in ('assigned', 'claimed', 'released', 'due_set', 'due_cleared', 'escalated')),
    constraint task_assignment_events_cause_check check (cause in ('unclaimed', 'undecided', 'overdue'))
  )`,
  ...appendOnly("task_assignment_events"),

  `create table task_notes (
    id uuid not null,
    organization_id uuid not null,
    task_id uuid not null,
    author_membership_id uuid not null,
    note_key text not null,
    body text not null,
    mentions_json jsonb not null,
    created_at timestamptz(3) not null default now(),
    primary key (id),
    constraint uq_task_notes_key unique (organization_id, note_key),
    ${within("task_notes", "task_id", "tasks")},
    ${within("task_notes", "author_membership_id", "memberships")}
  )`,
  `create index ix_task_notes_task on task_notes (task_id, id)`,
  ...appendOnly("task_notes"),

  `create table escalation_policies (
    id uuid not null,
    organization_id uuid not null,
    agent_id uuid,
    cause text not null,
    steps_json jsonb not null,
    ${LEASE_COLUMNS},
    primary key (id),
    constraint uq_escalation_policies_agent unique (agent_id, cause),
    constraint fk_escalation_policies_organization_id foreign key (organization_id) references organizations (id),
    ${within("escalation_policies", "agent_id", "agents")},
    constraint escalation_policies_cause_check check (cause in ('unclaimed', 'undecided', 'overdue'))
  )`,
  `create unique index uq_escalation_policies_all on escalation_policies (organization_id, cause) where agent_id is null`,
  dueIndex("escalation_policies"),

  `create table member_absences (
    id uuid not null,
    organization_id uuid not null,
    until timestamptz(3),
    primary key (id),
    ${within("member_absences", "id", "memberships")}
  )`,
];

const NOTIFICATIONS = [
  `alter table outbox_messages add column payload_json jsonb`,
  `create index ix_outbox_messages_destination on outbox_messages (subject_id, sequence)
    where aggregate_type = 'delivery'`,
  `create index ix_outbox_messages_undelivered on outbox_messages (organization_id, id)
    where aggregate_type = 'delivery' and status <> 'processed'`,

  `create table notifications (
    id uuid not null,
    organization_id uuid not null,
    task_id uuid not null,
    approval_id uuid,
    kind text not null,
    title text not null,
    body text not null,
    link text not null,
    created_at timestamptz(3) not null default now(),
    primary key (id),
    constraint uq_notifications_organization_id unique (organization_id, id),
    ${within("notifications", "task_id", "tasks")},
    ${within("notifications", "approval_id", "decision_requests")}
  )`,
  `create index ix_notifications_task on notifications (task_id)`,
  ...appendOnly("notifications"),

  `create table notification_recipients (
    id uuid not null,
    organization_id uuid not null,
    notification_id uuid not null,
    membership_id uuid not null,
    read_at timestamptz(3),
    primary key (id),
    constraint uq_notification_recipients_member unique (membership_id, notification_id),
    ${within("notification_recipients", "notification_id", "notifications")},
    ${within("notification_recipients", "membership_id", "memberships")}
  )`,
  `create index ix_notification_recipients_unread on notification_recipients (membership_id, notification_id)
    where read_at is null`,
  ...trigger(
    "notification_recipients",
    "no_delete",
    "delete or truncate",
    "statement",
    "raise exception 'rows of % are never deleted', tg_table_name",
  ),
  ...trigger(
    "notification_recipients",
    "guard",
    "update",
    "row",
    `if to_jsonb(new) - '{read_at}'::text[] <> to_jsonb(old) - '{read_at}'::text[] then
      raise exception 'this row of % cannot be changed like that', tg_table_name;
    end if;
    return new`,
  ),

  `create table notification_preferences (
    id uuid not null,
    organization_id uuid not null,
    muted_json jsonb not null,
    watches_unowned boolean not null,
    with_titles boolean not null,
    email text,
    primary key (id),
    ${within("notification_preferences", "id", "memberships")}
  )`,

  `create table push_devices (
    id uuid not null,
    organization_id uuid not null,
    membership_id uuid not null,
    name text not null,
    endpoint_digest text not null,
    ciphertext text not null,
    key_id text not null,
    created_at timestamptz(3) not null default now(),
    primary key (id),
    constraint uq_push_devices_endpoint unique (membership_id, endpoint_digest),
    ${within("push_devices", "membership_id", "memberships")}
  )`,

  `create table notification_channels (
    id uuid not null,
    organization_id uuid not null,
    name text not null,
    format text not null,
    origin text not null,
    ciphertext text not null,
    key_id text not null,
    agent_id uuid,
    topics_json jsonb not null,
    with_titles boolean not null,
    enabled boolean not null,
    primary key (id),
    constraint fk_notification_channels_organization_id foreign key (organization_id) references organizations (id),
    ${within("notification_channels", "agent_id", "agents")},
    constraint notification_channels_format_check check (format in ('webhook', 'slack'))
  )`,
];

const INBOX = [
  `create table saved_views (
    id uuid not null,
    organization_id uuid not null,
    membership_id uuid not null,
    team_id uuid,
    name text not null,
    filter_json jsonb not null,
    primary key (id),
    ${within("saved_views", "membership_id", "memberships")}
  )`,
  `create index ix_saved_views_member on saved_views (organization_id, membership_id)`,

  `create table inbox_snoozes (
    membership_id uuid not null,
    task_id uuid not null,
    organization_id uuid not null,
    until timestamptz(3) not null,
    snoozed_at timestamptz(3) not null,
    primary key (membership_id, task_id),
    ${within("inbox_snoozes", "membership_id", "memberships")},
    ${within("inbox_snoozes", "task_id", "tasks")}
  )`,
];

const DOWN = [
  `drop table
    inbox_snoozes, saved_views, notification_channels, push_devices, notification_preferences,
    notification_recipients, notifications, member_absences, escalation_policies, task_notes, task_assignment_events,
    task_assignments, task_search`,
  `drop function notification_recipients_guard_fn, notification_recipients_no_delete_fn, notifications_append_only_fn,
    task_notes_append_only_fn, task_assignment_events_append_only_fn`,
  `drop index ix_outbox_messages_undelivered, ix_outbox_messages_destination, ix_tasks_done`,
  `alter table outbox_messages drop column payload_json`,
  `alter table tasks drop column waits_for, drop column waiting_since`,
];

export const inbox = sqlMigration(
  "Migration0006_Inbox",
  [...TASKS, ...OWNERSHIP, ...NOTIFICATIONS, ...INBOX],
  DOWN,
);

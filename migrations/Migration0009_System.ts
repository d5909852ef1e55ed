import { sqlMigration } from "./sql-migration";

const up = [
  `create table worker_heartbeats (
    id uuid not null,
    host text not null,
    pid int not null,
    version text not null,
    serves_console boolean not null,
    load_json jsonb not null,
    started_at timestamptz(3) not null default now(),
    seen_at timestamptz(3) not null default now(),
    primary key (id)
  )`,
  `create index ix_outbox_messages_troubled on outbox_messages (organization_id, id)
    where last_error is not null and status <> 'processed'`,
];

const down = ["drop index ix_outbox_messages_troubled", "drop table worker_heartbeats"];

export const system = sqlMigration("Migration0009_System", up, down);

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
];

export const system = sqlMigration("Migration0009_System", up, ["drop table worker_heartbeats"]);

import { within } from "./ddl";
import { sqlMigration } from "./sql-migration";

const up = [
  `create table kept_answers (
    id uuid not null,
    organization_id uuid not null,
    membership_id uuid not null,
    key_digest text not null,
    ciphertext text not null,
    key_id text not null,
    expires_at timestamptz(3) not null,
    primary key (id),
    constraint uq_kept_answers_key unique (membership_id, key_digest),
    ${within("kept_answers", "membership_id", "memberships")}
  )`,
];

export const keptAnswers = sqlMigration("Migration0015_KeptAnswers", up, ["drop table kept_answers"]);

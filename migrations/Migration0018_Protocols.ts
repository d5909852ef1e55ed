import { sqlMigration } from "./sql-migration";

export const protocols = sqlMigration(
  "Migration0018_Protocols",
  [
    `alter table agents add column protocol text not null default 'a2a', alter column card_url drop not null,
      add constraint ck_agents_card check ((protocol = 'a2a') = (card_url is not null))`,
    "alter table artifact_projections add column description text",
  ],
  [
    "alter table artifact_projections drop column description",
    "alter table agents drop column protocol, alter column card_url set not null",
  ],
);

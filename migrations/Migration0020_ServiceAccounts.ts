import { sqlMigration } from "./sql-migration";

const up = [
  `alter table memberships add column service_account boolean not null default false,
    add constraint ck_memberships_service_account check (not service_account or role <> 'admin')`,
];

const down = [
  // Without the column, they would count as people.
  `update memberships set enabled = false where service_account`,
  `alter table memberships drop column service_account`,
];

export const serviceAccounts = sqlMigration("Migration0020_ServiceAccounts", up, down);

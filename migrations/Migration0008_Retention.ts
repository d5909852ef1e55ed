import { sqlMigration } from "./sql-migration";

export const retention = sqlMigration("Migration0008_Retention", [], []);

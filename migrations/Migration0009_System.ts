import { sqlMigration } from "./sql-migration";

export const system = sqlMigration("Migration0009_System", [], []);

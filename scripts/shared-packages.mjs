/** Bundled into the command, and lent by it to the console: both must see the same classes. */
export const SHARED = [
  "@mikro-orm/core",
  "@mikro-orm/migrations",
  "@mikro-orm/pglite",
  "@mikro-orm/postgresql",
  "@mikro-orm/sql",
  "kysely",
];

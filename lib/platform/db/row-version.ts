import { type Sql, sql } from ".";

/** The version of a row, for `requireUnchanged`. It changes whenever one of these columns does. */
export const versionOf = (columns: Sql): Sql =>
  sql`left(encode(sha256(convert_to(row(${columns})::text, 'UTF8')), 'hex'), 16)`;

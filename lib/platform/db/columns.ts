import { type RawBuilder, sql } from "kysely";

/** JSON is given as its text, and a time as ISO 8601. */
type Type = "text" | "json" | "uuid" | "int" | "bigint" | "boolean" | "timestamptz";
type Column<Row> = [Type, (row: Row) => string | number | boolean | null | undefined];

/**
 * Many rows as a table named `given`, with a parameter for each column. For the hottest statements: both sides read
 * it three times as fast as `rowsLike`.
 */
export function columnsOf<Row>(rows: Row[], columns: Record<string, Column<Row>>): RawBuilder<unknown> {
  const arrays = Object.values(columns).map(([type, valueOf]) => {
    const values = rows.map((row) => valueOf(row) ?? null);
    // Only text can hold a line break or be empty, so the others need no quoting. A single null makes an empty
    // array, which `unnest` pads.
    return type === "text"
      ? sql`array(select json_array_elements_text(${JSON.stringify(values)}::text::json))`
      : sql`string_to_array(${values.join("\n")}, E'\\n', '')::${sql.raw(type)}[]`;
  });
  return sql`unnest(${sql.join(arrays)}) given (${sql.raw(Object.keys(columns).join(", "))})`;
}

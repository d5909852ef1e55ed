/** SQL that migrations repeat. Released migrations are made from these, so their output never changes. */

/** A key that keeps the row inside its organization. */
export function within(table: string, column: string, target: string): string {
  return `constraint fk_${table}_${column} foreign key (organization_id, ${column}) references ${target} (organization_id, id)`;
}

export const LEASE_COLUMNS = `available_at timestamptz(3), lease_owner uuid, lease_until timestamptz(3),
  attempts int not null default 0, last_error text`;

export function dueIndex(table: string): string {
  const dueAt = "coalesce(lease_until, available_at)";
  return `create index ix_${table}_due on ${table} ((${dueAt})) where ${dueAt} is not null`;
}

/** Its function is named TABLE_NAME_fn. */
export function trigger(
  table: string,
  name: string,
  events: string,
  each: "row" | "statement",
  body: string,
): string[] {
  return [
    `create function ${table}_${name}_fn() returns trigger as $$ begin ${body}; end; $$ language plpgsql`,
    `create trigger ${name} before ${events} on ${table} for each ${each} execute function ${table}_${name}_fn()`,
  ];
}

export function appendOnly(table: string): string[] {
  const body = "raise exception '% is append-only', tg_table_name";
  return trigger(table, "append_only", "update or delete or truncate", "statement", body);
}

import { type EntitySchema, p, type TriggerDef } from "@mikro-orm/core";
import { singleton } from "../singleton";

/** Shorthands for columns. */
export const column = {
  /** Milliseconds, like a JavaScript Date, so that a time survives a round trip through a cursor. */
  time: p.datetime(3),
  createdAt: p.datetime(3).defaultRaw("now()"),
  /** Rises with every insert, but does not commit in order: compare it only among rows that one lock orders. */
  sequence: p.bigint("number").autoincrement(),
};

export const inOrganization = { id: p.uuid().primary(), organizationId: p.uuid() };

/** By table, the table that each of its foreign key columns points to. */
export const foreignKeys = singleton("foreignKeys", () => new Map<string, Record<string, string>>());

/**
 * Shares an entity across bundles and declares its foreign keys. Entities hold plain IDs and no relations,
 * because our keys include organization_id, which MikroORM's relations cannot say. See drift.ts.
 */
export function table<E extends EntitySchema>(entity: E, references: Record<string, string> = {}): E {
  foreignKeys.set(entity.meta.tableName, references);
  return singleton(`entity:${entity.meta.tableName}`, () => entity);
}

export const appendOnly: TriggerDef = {
  name: "append_only",
  timing: "before",
  events: ["update", "delete", "truncate"],
  forEach: "statement",
  body: "raise exception '% is append-only', tg_table_name",
};

export const noDelete: TriggerDef = {
  name: "no_delete",
  timing: "before",
  events: ["delete", "truncate"],
  forEach: "statement",
  body: "raise exception 'rows of % are never deleted', tg_table_name",
};

/** Every column is fixed but these, so one that is added later is fixed too. */
export function fixedBut(columns: string[], frozenWhen?: string): TriggerDef {
  const mutable = `'{${columns.join(",")}}'::text[]`;
  return {
    name: "guard",
    timing: "before",
    events: ["update"],
    body: `if ${frozenWhen ? `${frozenWhen} or ` : ""}to_jsonb(new) - ${mutable} <> to_jsonb(old) - ${mutable} then
  raise exception 'this row of % cannot be changed like that', tg_table_name;
end if;
return new`,
  };
}

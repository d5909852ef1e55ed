import {
  defineEntity,
  type EntityMetadataWithProperties,
  type EntitySchemaWithMeta,
  type InferEntityFromProperties,
  p,
  type TriggerDef,
} from "@mikro-orm/core";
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
 * Declares a table as one MikroORM entity that all bundles share. `references` are its foreign keys, which drift.ts
 * checks: they include organization_id, and MikroORM's relations cannot say that.
 */
export function defineTable<const Columns extends Record<string, unknown>>(
  name: string,
  { references = {}, ...meta }: Definition<Columns> & { references?: Record<string, string> },
): EntitySchemaWithMeta<string, string, InferEntityFromProperties<Columns>, never, Columns> {
  foreignKeys.set(name, references);
  return singleton(`entity:${name}`, () => defineEntity({ ...meta, name, tableName: name }));
}

type Definition<Columns extends Record<string, unknown>> = Omit<
  EntityMetadataWithProperties<string, string, Columns>,
  "name"
>;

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

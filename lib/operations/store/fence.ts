import type { EntitySchema, TriggerDef } from "@mikro-orm/core";

/**
 * Keeps a process of an older release from working once the schema has moved on. Every change records an audit event and
 * every job begins with a claim, both through `prepared`, which names the schema in the statement's own text. So the
 * fence needs no setting of the connection, which a pooler would mix up, and it lets an operator's SQL pass.
 */
const FENCE: TriggerDef = {
  name: "release_fence",
  timing: "before",
  events: ["insert", "update"],
  forEach: "statement",
  body: "perform refuse_older_release(); return null",
};

const RECORDS = ["security_audit_events", "task_events", "task_commands"];

/** Declares the trigger on those tables and on every table of jobs. */
export function withReleaseFence<Entity extends EntitySchema>(entity: Entity): Entity {
  const { tableName, properties, triggers } = entity.meta;
  const needed = RECORDS.includes(tableName) || "leaseUntil" in properties;
  if (needed && !triggers.some(({ name }) => name === FENCE.name)) triggers.push({ ...FENCE });
  return entity;
}

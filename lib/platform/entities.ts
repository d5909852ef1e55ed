import { p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "./db/table";
import { dueIndex, leaseColumns } from "./leases";

export const OutboxMessage = defineTable("outbox_messages", {
  properties: {
    ...inOrganization,
    sequence: column.sequence,
    topic: p.text(),
    aggregateType: p.text(),
    aggregateId: p.uuid(),
    /** The record to act on, where it is not the aggregate itself. */
    subjectId: p.uuid(),
    /** What the handler cannot find out from stored state. */
    payloadJson: p.json<object>().nullable(),
    status: p.enum(["pending", "processing", "processed", "failed"]),
    ...leaseColumns,
    traceparent: p.text().nullable(),
    createdAt: column.createdAt,
  },
  indexes: [
    dueIndex("outbox_messages"),
    {
      name: "ix_outbox_messages_lane",
      properties: ["aggregateId", "topic", "sequence"],
      where: "status in ('pending', 'processing')",
    },
    {
      name: "ix_outbox_messages_destination",
      properties: ["subjectId", "sequence"],
      where: "aggregate_type = 'delivery'",
    },
    {
      name: "ix_outbox_messages_undelivered",
      properties: ["organizationId", "id"],
      where: "aggregate_type = 'delivery' and status <> 'processed'",
    },
    {
      name: "ix_outbox_messages_troubled",
      properties: ["organizationId"],
      where: "last_error is not null",
    },
    {
      name: "ix_outbox_messages_spent",
      properties: ["status", "createdAt"],
      where: "status in ('processed', 'failed')",
    },
  ],
  references: { organization_id: "organizations" },
});

export const OrganizationFreshness = defineTable("organization_freshness", {
  properties: { organizationId: p.uuid().primary(), token: p.uuid() },
  references: { organization_id: "organizations" },
});

export const ServiceKey = defineTable("service_keys", {
  properties: {
    id: p.uuid().primary(),
    purpose: p.text(),
    ciphertext: p.text(),
    /** Of the vault key that encrypted it. */
    keyId: p.text(),
    createdAt: column.createdAt,
  },
  uniques: [{ name: "uq_service_keys_purpose", properties: ["purpose"] }],
});

/** The register of objects, which objects/register.sql.ts explains. */
export const StoredObject = defineTable("stored_objects", {
  properties: {
    organizationId: p.uuid().primary(),
    digest: p.text().primary(),
    written: p.boolean().default(false),
    /** When it was last to be written, and for which task. */
    putAt: column.time.nullable(),
    putFor: p.uuid().nullable(),
    /** When to look whether a row names it. */
    checkAt: column.time.nullable(),
    turn: p.uuid().defaultRaw("gen_random_uuid()"),
    /** Those that have begun and not reported back. */
    removals: p.integer().default(0),
    sparesJson: p.json<string[]>().defaultRaw("'[]'"),
  },
  indexes: [
    {
      name: "ix_stored_objects_check",
      properties: ["organizationId", "checkAt"],
      where: "check_at is not null",
    },
  ],
  references: { organization_id: "organizations" },
});

/** Of the organization with the same ID. */
export const CollectionJob = defineTable("collection_jobs", {
  properties: {
    id: p.uuid().primary(),
    /** When it last removed spent rows, and last looked through the object store. */
    sweptAt: column.time.nullable(),
    listedAt: column.time.nullable(),
    /** Every object that this store has written since is in the register. */
    createdAt: column.createdAt,
    ...leaseColumns,
  },
  indexes: [dueIndex("collection_jobs")],
  references: { id: "organizations" },
});

import { p } from "@mikro-orm/core";
import type { JWK } from "jose";
import { appendOnly, column, defineTable, inOrganization } from "@/lib/platform/db/table";
import { dueIndex, leaseColumns } from "@/lib/platform/leases";
import { ACTOR_TYPES, type Names } from "./chain";

const position = p.bigint("number").autoincrement(false);

/**
 * An event outlives what it is about, so its only foreign key is its chain. Another would also make the
 * insert wait for a row while it holds the chain's lock.
 */
export const StoredEvent = defineTable("security_audit_events", {
  properties: {
    ...inOrganization,
    /** Its position in the chain. Unlike other sequences it has no gaps, and commits in order. */
    sequence: position,
    eventKey: p.text(),
    action: p.text(),
    actorType: p.enum(ACTOR_TYPES),
    actorUserId: p.uuid().nullable(),
    actorTokenId: p.uuid().nullable(),
    targetId: p.uuid(),
    agentId: p.uuid().nullable(),
    taskId: p.uuid().nullable(),
    detailsJson: p.json<object>(),
    namesJson: p.json<Names>(),
    createdAt: column.time,
    previousHash: p.text(),
    hash: p.text(),
  },
  uniques: [
    { name: "uq_security_audit_events_event_key", properties: ["eventKey"] },
    { name: "uq_security_audit_events_sequence", properties: ["organizationId", "sequence"] },
  ],
  indexes: [
    { name: "ix_security_audit_events_action", properties: ["organizationId", "action", "sequence"] },
    { name: "ix_security_audit_events_time", properties: ["organizationId", "createdAt", "sequence"] },
    {
      name: "ix_security_audit_events_actor",
      properties: ["organizationId", "actorUserId", "sequence"],
      where: "actor_user_id is not null",
    },
    { name: "ix_security_audit_events_agent", properties: ["organizationId", "agentId", "sequence"] },
    { name: "ix_security_audit_events_task", properties: ["taskId", "sequence"] },
  ],
  triggers: [appendOnly],
  references: { organization_id: "audit_chains" },
});

/** The last link of an organization's chain, under the organization's ID. Writers take turns on this row. */
export const AuditChain = defineTable("audit_chains", {
  properties: { id: p.uuid().primary(), position, hash: p.text(), grownAt: column.time },
  references: { id: "organizations" },
});

export const AuditCheckpoint = defineTable("audit_checkpoints", {
  properties: { organizationId: p.uuid().primary(), position: position.primary(), signature: p.text() },
  triggers: [appendOnly],
  references: { organization_id: "organizations" },
});

/** Apart from the chain's row, which is locked so often that SKIP LOCKED would pass over a busy one. */
export const CheckpointJob = defineTable("audit_checkpoint_jobs", {
  properties: {
    id: p.uuid().primary(),
    /** Why the last attempt signed nothing. */
    refusal: p.text().nullable(),
    ...leaseColumns,
  },
  indexes: [dueIndex("audit_checkpoint_jobs")],
  references: { id: "audit_chains" },
});

/** A key that signs receipts. Its ID is their `kid`. */
export const ReceiptKey = defineTable("receipt_keys", {
  properties: {
    id: p.uuid().primary(),
    publicJwkJson: p.json<JWK>(),
    ciphertext: p.text(),
    /** Of the vault key that encrypted it. */
    keyId: p.text(),
    retiredAt: column.time.nullable(),
    createdAt: column.createdAt,
  },
});

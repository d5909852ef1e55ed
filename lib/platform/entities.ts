import { defineEntity, p } from "@mikro-orm/core";
import { column, inOrganization, table } from "./db/table";
import { dueIndex, leaseColumns } from "./leases";

export const OutboxMessage = table(
  defineEntity({
    name: "OutboxMessage",
    tableName: "outbox_messages",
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
    ],
  }),
  { organization_id: "organizations" },
);

export const OrganizationFreshness = table(
  defineEntity({
    name: "OrganizationFreshness",
    tableName: "organization_freshness",
    properties: { organizationId: p.uuid().primary(), token: p.uuid() },
  }),
  { organization_id: "organizations" },
);

export const ServiceKey = table(
  defineEntity({
    name: "ServiceKey",
    tableName: "service_keys",
    properties: {
      id: p.uuid().primary(),
      purpose: p.text(),
      ciphertext: p.text(),
      /** Of the vault key that encrypted it. */
      keyId: p.text(),
      createdAt: column.createdAt,
    },
    uniques: [{ name: "uq_service_keys_purpose", properties: ["purpose"] }],
  }),
);

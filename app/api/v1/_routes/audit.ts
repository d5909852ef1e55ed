import {
  chainStateSchema,
  checkpointSchema,
  exportQuerySchema,
  auditEventQuerySchema,
  auditEventSchema,
} from "@/lib/audit";
import {
  exportAuditEvents,
  getAuditChain,
  getAuditKey,
  getCheckpoint,
  listAuditEvents,
  signCheckpoint,
} from "@/lib/operations/audit";
import { pageSchema } from "@/lib/platform/paging";
import { download, operation, streamOf } from "./operation";

const PEM = "application/x-pem-file";

export const auditOperations = [
  operation("listAuditEvents", "GET /audit-events", {
    summary: "List audit events, newest first",
    query: auditEventQuerySchema,
    answer: pageSchema(auditEventSchema),
    handle: ({ actor, query }) => listAuditEvents(actor, query),
  }),
  operation("exportAuditEvents", "GET /audit-events/export", {
    summary: "Download audit events, oldest first",
    query: exportQuerySchema,
    mediaTypes: ["application/jsonl", "text/csv"],
    handle: async ({ actor, query }) => {
      const { chunks, filename, mediaType } = await exportAuditEvents(actor, query);
      return download(streamOf(chunks), filename, mediaType);
    },
  }),
  operation("getAuditChain", "GET /audit-chain", {
    summary: "Count the audit events, and those that are signed",
    answer: chainStateSchema,
    handle: ({ actor }) => getAuditChain(actor),
  }),
  operation("getAuditKey", "GET /audit-chain/key", {
    summary: "Download the public key that checks checkpoints and exports",
    mediaTypes: [PEM],
    handle: async ({ actor }) => download(await getAuditKey(actor), "audit-key.pem", PEM),
  }),
  operation("getCheckpoint", "GET /audit-chain/checkpoint", {
    summary: "Get the latest checkpoint",
    answer: checkpointSchema,
    handle: ({ actor }) => getCheckpoint(actor),
  }),
  operation("signCheckpoint", "POST /audit-chain/checkpoint", {
    summary: "Sign a checkpoint now, unless the latest covers every audit event",
    answer: checkpointSchema,
    handle: ({ actor }) => signCheckpoint(actor),
  }),
];

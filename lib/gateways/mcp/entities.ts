import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable, inOrganization } from "@/lib/platform/db/table";
import type { ServerSession } from "@/lib/protocols/mcp/handshake";
import type { Introduction } from "@/lib/protocols/mcp/revisions";

/**
 * A legacy client's session, kept here so that any process can serve it. Clients with no session of their own share one
 * for each token, when the server needs it.
 */
export const McpSession = defineTable("mcp_sessions", {
  properties: {
    ...inOrganization,
    tokenId: p.uuid(),
    /** Null for a shared session. */
    clientJson: p.json<Introduction & { revision: string }>().nullable(),
    /** Null when the server is modern. The session then keeps the next two for it. */
    serverJson: p.json<ServerSession>().nullable(),
    logLevel: p.text().nullable(),
    subscribedUrisJson: p.json<string[]>().defaultRaw("'[]'"),
    /** The digests of the requests that were cancelled last. */
    cancelledJson: p.json<string[]>().defaultRaw("'[]'"),
    expiresAt: column.time,
  },
  uniques: [{ name: "uq_mcp_sessions_shared", properties: ["tokenId"], where: "client_json is null" }],
  indexes: [{ name: "ix_mcp_sessions_token", properties: ["tokenId", "expiresAt"] }],
  references: { token_id: "api_tokens" },
});
export type McpSession = InferEntity<typeof McpSession>;

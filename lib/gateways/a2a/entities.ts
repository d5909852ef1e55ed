import { p } from "@mikro-orm/core";
import { defineTable } from "@/lib/platform/db/table";

/** A task that a client started through the gateway. Of all clients, only that token's can reach it. */
export const GatewayTask = defineTable("gateway_tasks", {
  properties: {
    taskId: p.uuid().primary(),
    organizationId: p.uuid(),
    tokenId: p.uuid(),
    /** The client's name for the conversation. It counts only for this token, and the agent never hears it. */
    contextId: p.text(),
  },
  indexes: [{ name: "ix_gateway_tasks_context", properties: ["tokenId", "contextId"] }],
  references: { task_id: "tasks", token_id: "api_tokens" },
});

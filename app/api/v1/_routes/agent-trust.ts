import * as agents from "@/lib/agents";
import { operation } from "./operation";

/** How Taskbay proves itself to an agent, and the agent's card to Taskbay. */
export const agentTrustOperations = [
  operation("getCredential", "GET /agents/{id}/credential", {
    summary: "Describe an agent's credential, and the kinds that its card accepts",
    answer: agents.credentialStateSchema,
    handle: ({ actor, param }) => agents.getCredential(actor, param("id")),
  }),
  operation("setCredential", "PUT /agents/{id}/credential", {
    summary: "Set or replace an agent's credential",
    body: agents.setCredentialSchema,
    answer: agents.credentialStateSchema,
    handle: ({ actor, param, body }) => agents.setCredential(actor, param("id"), body),
  }),
  operation("removeCredential", "DELETE /agents/{id}/credential", {
    summary: "Remove an agent's credential",
    answer: agents.credentialStateSchema,
    handle: ({ actor, param }) => agents.removeCredential(actor, param("id")),
  }),
  operation("testConnection", "POST /agents/{id}/credential/test", {
    summary: "Test the connection to an agent, with its credential if it has one; starts no task",
    answer: agents.connectionTestSchema,
    handle: ({ actor, param }) => agents.testConnection(actor, param("id")),
  }),
  operation("getPinnedKeys", "GET /agents/{id}/keys", {
    summary: "List the pinned keys, one of which must have signed the agent's card",
    answer: agents.pinnedKeysSchema,
    handle: ({ actor, param }) => agents.getPinnedKeys(actor, param("id")),
  }),
  operation("pinKeys", "PUT /agents/{id}/keys", {
    summary: "Replace an agent's pinned keys",
    body: agents.pinKeysSchema,
    answer: agents.pinnedKeysSchema,
    handle: ({ actor, param, body }) => agents.pinKeys(actor, param("id"), body),
  }),
  operation("unpinKeys", "DELETE /agents/{id}/keys", {
    summary: "Remove all of an agent's pinned keys",
    answer: agents.pinnedKeysSchema,
    handle: ({ actor, param }) => agents.unpinKeys(actor, param("id")),
  }),
];

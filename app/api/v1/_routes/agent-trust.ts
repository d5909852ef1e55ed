import {
  connectionTestSchema,
  credentialStateSchema,
  getCredential,
  getPinnedKeys,
  pinKeys,
  pinKeysSchema,
  pinnedKeysSchema,
  removeCredential,
  setCredential,
  setCredentialSchema,
  testConnection,
  unpinKeys,
} from "@/lib/agents";
import { operation } from "./operation";

/** How Taskbay proves itself to an agent, and the agent's card to Taskbay. */
export const agentTrustOperations = [
  operation("getCredential", "GET /agents/{id}/credential", {
    summary: "Describe an agent's credential, and the kinds that its card accepts",
    answer: credentialStateSchema,
    handle: ({ actor, param }) => getCredential(actor, param("id")),
  }),
  operation("setCredential", "PUT /agents/{id}/credential", {
    summary: "Set or replace an agent's credential",
    body: setCredentialSchema,
    answer: credentialStateSchema,
    handle: ({ actor, param, body }) => setCredential(actor, param("id"), body),
  }),
  operation("removeCredential", "DELETE /agents/{id}/credential", {
    summary: "Remove an agent's credential",
    answer: credentialStateSchema,
    handle: ({ actor, param }) => removeCredential(actor, param("id")),
  }),
  operation("testConnection", "POST /agents/{id}/credential/test", {
    summary: "Test the connection to an agent, with its credential if it has one; starts no task",
    answer: connectionTestSchema,
    handle: ({ actor, param }) => testConnection(actor, param("id")),
  }),
  operation("getPinnedKeys", "GET /agents/{id}/keys", {
    summary: "List the pinned keys, one of which must have signed the agent's card",
    answer: pinnedKeysSchema,
    handle: ({ actor, param }) => getPinnedKeys(actor, param("id")),
  }),
  operation("pinKeys", "PUT /agents/{id}/keys", {
    summary: "Replace an agent's pinned keys",
    body: pinKeysSchema,
    answer: pinnedKeysSchema,
    handle: ({ actor, param, body }) => pinKeys(actor, param("id"), body),
  }),
  operation("unpinKeys", "DELETE /agents/{id}/keys", {
    summary: "Remove all of an agent's pinned keys",
    answer: pinnedKeysSchema,
    handle: ({ actor, param }) => unpinKeys(actor, param("id")),
  }),
];

import {
  agentSchema,
  connectAgent,
  connectAgentSchema,
  getAgent,
  listAgents,
  listSnapshots,
  previewAgent,
  agentPreviewSchema,
  refreshAgent,
  snapshotSchema,
  startSamples,
  updateAgent,
  updateAgentSchema,
} from "@/lib/agents";
import { pageSchema } from "@/lib/platform/paging";
import { agentTrustOperations } from "./agent-trust";
import { json, operation, pagedList } from "./operation";

export const agentOperations = [
  operation("listAgents", "GET /agents", {
    summary: "List agents by name",
    ...pagedList(agentSchema),
    handle: ({ actor, query }) => listAgents(actor, query),
  }),
  operation("connectAgent", "POST /agents", {
    summary: "Connect an agent; the status is 200 if it is already connected",
    body: connectAgentSchema,
    statuses: [201, 200],
    answer: agentSchema,
    handle: async ({ actor, body }) => {
      const { agent, created } = await connectAgent(actor, body);
      return created ? agent : json(agent);
    },
  }),
  operation("previewAgent", "POST /agents/preview", {
    summary: "Read an agent's card without connecting the agent",
    body: connectAgentSchema,
    answer: agentPreviewSchema,
    handle: ({ actor, body }) => previewAgent(actor, body),
  }),
  operation("startSamples", "POST /agents/samples", {
    summary: "Start and connect the sample agents",
    answer: pageSchema(agentSchema),
    handle: async ({ actor }) => ({ items: await startSamples(actor), next: null }),
  }),
  operation("getAgent", "GET /agents/{id}", {
    summary: "Get an agent",
    answer: agentSchema,
    handle: ({ actor, param }) => getAgent(actor, param("id")),
  }),
  operation("updateAgent", "PATCH /agents/{id}", {
    summary: "Enable or disable an agent, or change how it is called",
    body: updateAgentSchema,
    answer: agentSchema,
    handle: ({ actor, param, body }) => updateAgent(actor, param("id"), body),
  }),
  operation("refreshAgent", "POST /agents/{id}/refresh", {
    summary: "Fetch an agent's card again now",
    answer: agentSchema,
    handle: ({ actor, param }) => refreshAgent(actor, param("id")),
  }),
  operation("listCardSnapshots", "GET /agents/{id}/snapshots", {
    summary: "List the versions of an agent's card, newest first",
    ...pagedList(snapshotSchema),
    handle: ({ actor, param, query }) => listSnapshots(actor, param("id"), query),
  }),
  ...agentTrustOperations,
];

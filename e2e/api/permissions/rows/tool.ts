import { ADMINS, READ_TASK } from "../answers";

const server = ({ toolServer }) => ({ id: toolServer.id });
const lookup = (_, { toolServer }) => ({ digests: [toolServer.lookupDigest] });
const lookupForm = (_, { toolServer }) => ({ digests: toolServer.lookupDigest });
const ADMINISTER = "401 403 404 404 403 ok  404";

export const TOOL_ROWS = [
  {
    action: "connectToolServerAction",
    gives: ADMINS,
    body: (_, { toolServer }) => ({ serverName: "Spare tools", endpointUrl: toolServer.url }),
  },
  { path: "/agents/[id]", gives: READ_TASK, on: server, shows: "Gateway address" },
  {
    route: "listTools",
    path: "/agents/[id]/tools",
    gives: READ_TASK,
    on: server,
    shows: "Looks an order up",
  },
  {
    route: "acceptTools",
    action: "acceptToolsAction",
    gives: ADMINISTER,
    on: server,
    body: lookup,
    form: lookupForm,
  },
  { action: "allowToolsAction", gives: "401 403 403 403 403 ok  404", on: server, body: lookupForm },
  {
    action: "changeAddressAction",
    gives: ADMINISTER,
    on: server,
    body: (_, { toolServer }) => ({ endpointUrl: toolServer.url }),
  },
  {
    route: "getApprovalTool",
    gives: READ_TASK,
    on: async ({ caller }) => {
      const call = { tool: "pay", args: {}, definition: { name: "pay", description: "Pays a bill" } };
      return { id: (await caller.api("POST", "/calls", call)).body.approvalId };
    },
    shows: "Pays a bill",
  },
];

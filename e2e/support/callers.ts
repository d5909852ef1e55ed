import { expect } from "vitest";
import { eventually } from "./eventually";

/** Adds an agent of the protocol `caller` to a running server, with a token for it and ways to decide its calls. */
export const addCaller = (server, name = "Caller") => addCallable(server, { protocol: "caller", name });

/** As `addCaller`, for the MCP server at `endpointUrl`. `url` and `headers` are what a client of its gateway needs. */
export const addToolServer = (server, endpointUrl, name = "Orders") =>
  addCallable(server, { protocol: "mcp", name, endpointUrl });

async function addCallable(server, { name, ...more }) {
  async function made(path, body) {
    const answer = await server.api("POST", path, body);
    expect(answer.status, answer.body.detail).toBe(201);
    return answer.body;
  }
  const agent = await made("/agents", { name, ...more });
  const { token } = await made("/tokens", { name, scopes: ["call"], agentId: agent.id });
  const headers = { authorization: `Bearer ${token}` };
  const callable = {
    agent,
    token,
    url: agent.gatewayUrl,
    headers,
    ask: (call, more) => server.api("POST", "/calls", call, { ...headers, ...more }),
    calls: async () => (await server.api("GET", `/calls?agentId=${agent.id}`)).body.items,
    policy: (policy) => made("/approval-policies", { name: "Policy", agentId: agent.id, ...policy }),
    /** `args` are those of an edit. */
    async decide(approvalId, outcome, args) {
      const { revision, digest, action } = (await server.api("GET", `/approvals/${approvalId}`)).body;
      return made(`/approvals/${approvalId}/decisions`, {
        outcome,
        revision,
        digest,
        rationale: outcome === "approve" ? null : "Because.",
        action: args && { ...action, calls: [{ ...action.calls[0], args }] },
      });
    },
    /** The next call that waits for people. */
    held: () =>
      eventually(async () => {
        const waiting = (await callable.calls()).find(({ verdict }) => verdict === "waiting");
        expect(waiting).toBeDefined();
        return waiting;
      }),
    decideNext: async (outcome, args) => callable.decide((await callable.held()).approvalId, outcome, args),
  };
  return callable;
}

import { expect } from "vitest";

/** Adds an agent of the protocol `caller` to a running server, with a token for it and ways to decide its calls. */
export async function addCaller(server, name = "Caller") {
  async function made(path, body) {
    const answer = await server.api("POST", path, body);
    expect(answer.status, answer.body.detail).toBe(201);
    return answer.body;
  }
  const agent = await made("/agents", { protocol: "caller", name });
  const { token } = await made("/tokens", { name, scopes: ["call"], agentId: agent.id });
  const headers = { authorization: `Bearer ${token}` };
  return {
    agent,
    token,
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
  };
}

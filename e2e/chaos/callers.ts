import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { randomFor } from "./random";

const FATES = ["rule", "rule", "approve", "approve", "edit", "reject"];

export async function decideCall(people, { key, fate: outcome, approvedArgs }, id) {
  const { revision, digest, action } = (await people.ask("GET", `/approvals/${id}`)).body;
  const edited =
    outcome === "edit" ? { ...action, calls: [{ ...action.calls[0], args: approvedArgs }] } : null;
  const decision = { outcome, revision, digest, action: edited, rationale: "Checked" };
  const { status, body } = await people.post(`/approvals/${id}/decisions`, decision, id);
  if (status !== 201) people.grievances.push(`The decision on ${key} was refused: ${body.code}`);
}

/**
 * Programs that put tool calls to Taskbay, and count what they run. Each call is asked by two twins under one key,
 * as a workflow's old and new process would, and at most one of them may run it.
 */
export class Callers {
  /** `{ key, fate, args, approvedArgs, ids, runs }` */
  calls = [];

  constructor(seed, people) {
    Object.assign(this, { people, random: randomFor(seed, "calls") });
  }

  async connect() {
    const made = async (path, body) => (await this.people.post(path, body, `Callers: ${path}`)).body;
    const { id: agentId } = await made("/agents", { protocol: "caller", name: "Billing" });
    await made("/approval-policies", { name: "Lookups", agentId, effect: "approve", tool: "lookup" });
    const { token } = await made("/tokens", { name: "Billing", scopes: ["call"], agentId });
    return Object.assign(this, { agentId, authorization: `Bearer ${token}` });
  }

  /** Resolves when both twins have their final answer. */
  async put() {
    const number = this.calls.length + 1;
    const fate = this.random.pick(FATES);
    const args = { amount: number };
    const approvedArgs = fate === "edit" ? { amount: number + 0.5 } : args;
    const call = { key: `Call ${number}`, fate, args, approvedArgs, ids: new Set(), runs: [] };
    this.calls.push(call);
    await Promise.all(["one", "other"].map((twin) => this.#ask(call, twin)));
  }

  async #ask(call, twin) {
    const { key, fate, args } = call;
    const headers = { authorization: this.authorization, "idempotency-key": `${key}, ${twin}` };
    const asked = { key, args, tool: fate === "rule" ? "lookup" : "refund" };
    for (let waitSeconds = 0; this.people.present; waitSeconds = 5) {
      const { status, body } = await this.people.ask("POST", "/calls", { ...asked, waitSeconds }, headers);
      if (status !== 200) return this.people.grievances.push(`${key} was refused: ${body.code}`);
      call.ids.add(body.id);
      if (body.status === "allowed") {
        call.runs.push(body.args);
        return this.people.ask("POST", `/calls/${body.id}/result`, { ok: true }, headers);
      }
      if (body.status !== "pending") return;
      call.deciding ??= sleep(this.random.between(0, 3000)).then(() =>
        decideCall(this.people, call, body.approvalId),
      );
    }
  }

  /** How many of them have a task. */
  get reviewed() {
    return this.calls.filter(({ fate }) => fate !== "rule").length;
  }

  /** Holds what ran against what was decided, and against what Taskbay recorded. */
  async judge(fleet) {
    const broken = this.calls.flatMap(({ key, fate, approvedArgs, ids, runs }) => [
      ...(ids.size === 1 ? [] : [`${key} became ${ids.size} calls`]),
      ...(isDeepStrictEqual(runs, fate === "reject" ? [] : [approvedArgs])
        ? []
        : [`${key} (${fate}) ran as ${JSON.stringify(runs)}`]),
    ]);
    const ran = this.calls.filter(({ runs }) => runs.length > 0).length;
    const [stored] = await fleet.query(`
      with own as (select * from calls where agent_id = '${this.agentId}')
      select count(*)::int as calls, count(reported_at)::int as results,
        (select count(*)::int from decision_requests where dialect = 'call' and task_id in (select task_id from own)) as requests,
        (select count(*)::int from security_audit_events where action in ('call.allowed', 'call.handed_out') and agent_id = '${this.agentId}') as allowed
      from own`);
    const expected = { calls: this.calls.length, results: ran, requests: this.reviewed, allowed: ran };
    if (!isDeepStrictEqual(stored, expected))
      broken.push(`Of calls, ${JSON.stringify(expected)} happened and ${JSON.stringify(stored)} is stored`);
    return broken;
  }
}

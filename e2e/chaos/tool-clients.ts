import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { eventually } from "../support/eventually";
import { startToolServer, text, textOf } from "../support/tool-server";
import { decideCall } from "./callers";
import { randomFor } from "./random";

const FATES = ["rule", "rule", "approve", "approve", "edit", "reject"];
const RETRY_MS = 500;
const MODERN_META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** The answers after which a client stops. It makes the same call again after any other, and after none. */
const ENDINGS = {
  result: /^Paid/,
  rejection: /A reviewer rejected it/,
  unknown: /outcome of this call is unknown/,
  notRun: /allowed, but did not run/,
};

/** MCP clients of both eras, and the tool server behind the gateway, which counts what reaches it. */
export class ToolClients {
  /** By order: `{ key, fate, args, approvedArgs, runs, isAllowed, ending }`. */
  calls = new Map();
  /** How many requests were open in a process when it was killed. */
  hits = { heldCallsKilled: 0, ruledRunsKilled: 0, approvedRunsKilled: 0 };

  constructor(seed, people) {
    Object.assign(this, { people, random: randomFor(seed, "tool clients") });
  }

  async connect() {
    this.server = await startToolServer();
    const { tools } = this.server;
    tools.pay = { ...tools.refund, run: (args) => this.#run(args) };
    tools.refund.run = tools.pay.run;
    const made = async (path, body) => (await this.people.post(path, body, `Tool clients: ${path}`)).body;
    const agent = await made("/agents", { protocol: "mcp", name: "Payments", endpointUrl: this.server.url });
    await made("/approval-policies", { name: "Payments", agentId: agent.id, effect: "approve", tool: "pay" });
    const { token } = await made("/tokens", { name: "Payments", scopes: ["call"], agentId: agent.id });
    Object.assign(this, { path: new URL(agent.gatewayUrl).pathname, authorization: `Bearer ${token}` });

    const clientInfo = { name: "Chaos", version: "1" };
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    const opened = await this.#post(this.people.webs[0].process, "initialize", params);
    this.session = opened.headers.get("mcp-session-id");
    return this;
  }

  async #run(args) {
    const call = this.calls.get(args.order);
    call.runs.push(args);
    if (!call.isAllowed) this.people.grievances.push(`${call.key} ran before it was allowed`);
    await (call.pauses.run ?? sleep(this.random.between(0, 2000)));
    return text(`Paid ${args.amount}`);
  }

  /** Kills `web` while it has a held call of each fate, and a running call of each fate that runs. Chance might miss one. */
  async killDuringEach(web) {
    let restarted;
    const restart = new Promise((resolve) => (restarted = resolve));
    const held = ["approve", "edit", "reject"].map((fate) => this.put(fate, web, { decision: restart }));
    const running = ["rule", "approve", "edit"].map((fate) => this.put(fate, web, { run: restart }));
    await eventually(() => {
      const isThere = ({ pauses, runs, isHeld }) => (pauses.run ? runs.length > 0 : isHeld);
      if (![...this.calls.values()].every(isThere)) throw new Error("A call has not got far enough.");
    });
    await web.end();
    await web.start();
    restarted();
    return [...held, ...running];
  }

  /** Resolves when the client stops. Its first request goes to `web`. `pauses` can delay the decision and the tool's end. */
  async put(fate = this.random.pick(FATES), web = this.people.webs[1], pauses = {}) {
    const amount = this.calls.size + 1;
    const args = { order: `Tool call ${amount}`, amount };
    const approvedArgs = fate === "edit" ? { ...args, amount: amount + 0.5 } : args;
    const call = { key: args.order, fate, args, approvedArgs, pauses, runs: [], isAllowed: fate === "rule" };
    this.calls.set(call.key, call);
    // A model may well try once more after any bad news.
    for (let endings = 0; this.people.present; web = this.random.pick(this.people.webs)) {
      const told = await this.#attempt(call, web);
      call.ending = Object.keys(ENDINGS).find((ending) => ENDINGS[ending].test(told)) ?? call.ending;
      if (["result", "notRun"].includes(call.ending) || (call.ending && ++endings > 1)) return;
      await sleep(RETRY_MS);
    }
  }

  /** What the client is told, or nothing if the connection fails. */
  async #attempt(call, web) {
    const { process } = web;
    const name = call.fate === "rule" ? "pay" : "refund";
    const isModern = call.args.amount % 2 === 0;
    const headers = isModern
      ? { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name }
      : { "mcp-session-id": this.session };
    const params = { name, arguments: call.args, _meta: { progressToken: 1, ...(isModern && MODERN_META) } };
    let received = "";
    call.isHeld = false;
    try {
      const { body } = await this.#post(process, "tools/call", params, headers);
      for await (const piece of body.pipeThrough(new TextDecoderStream())) {
        received += piece;
        const approvalId = /\/approvals\/([\w-]{36})/.exec(received)?.[1];
        call.isHeld = !!approvalId;
        if (approvalId) call.deciding ??= this.#decide(call, approvalId);
      }
    } catch {
      if (process && web.process !== process) this.#countHit(call);
    }
    const { result } = JSON.parse(received.match(/{"jsonrpc".*}$/gm)?.at(-1) ?? "{}");
    return result ? textOf(result) : "";
  }

  #countHit({ runs, fate, isHeld }) {
    if (runs.length > 0) this.hits[fate === "rule" ? "ruledRunsKilled" : "approvedRunsKilled"]++;
    else if (isHeld) this.hits.heldCallsKilled++;
  }

  #post({ url }, method, params, headers) {
    return fetch(url + this.path, {
      method: "POST",
      headers: { authorization: this.authorization, "content-type": "application/json", ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: crypto.randomUUID(), method, params }),
    });
  }

  async #decide(call, approvalId) {
    await (call.pauses.decision ?? sleep(this.random.between(0, 3000)));
    call.isAllowed = call.fate !== "reject";
    await decideCall(this.people, call, approvalId);
  }

  /** Holds what reached the tool against what was decided, and against what each client was told. */
  judge() {
    const calls = [...this.calls.values()];
    const broken = calls.flatMap(({ key, fate, approvedArgs, runs, ending }) => {
      const once = [approvedArgs];
      const allowed =
        fate === "reject" ? { rejection: [[]] } : { result: [once], unknown: [[], once], notRun: [[]] };
      return allowed[ending]?.some((expected) => isDeepStrictEqual(runs, expected))
        ? []
        : `${key} (${fate}) ran as ${JSON.stringify(runs)}, and its client was told: ${ending}`;
    });
    const toolCallsSettled = calls.filter(({ ending }) => ["result", "rejection"].includes(ending)).length;
    return { broken, toolCalls: calls.length, toolCallsSettled };
  }
}

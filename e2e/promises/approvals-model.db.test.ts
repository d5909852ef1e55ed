import fc from "fast-check";
import { expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { runUntil } from "@/e2e/support/drain";
import { batch, langgraphPause, refund } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { listApprovals } from "@/lib/approvals";
import { sectionsOf, withValues } from "@/lib/model/actions";
import { db, sql } from "@/lib/platform/db";

/**
 * Promise 3. People, rules, the clock, the network and the agent take random steps against the real store and worker.
 * A model that knows nothing of either says what each step must answer, and what the agent must have received.
 */
const bay = openWithApprovals({ settings: { A2A_SEND_ATTEMPTS: "1" } });

const [RULE_APPROVES, RULE_REJECTS] = [1, 9000];
const POLICIES = [
  { requiredApprovals: 2, conditions: ["amount > 3"] },
  { requiredApprovals: 3, conditions: ["amount > 500"] },
  { effect: "approve", tool: "refund", conditions: [`amount = ${RULE_APPROVES}`] },
  { effect: "reject", conditions: ["amount > 5000"] },
];
const needed = (amount) => (amount > 500 ? 3 : amount > 3 ? 2 : 1);
/** What the agent proposes once it has had this many answers. */
const nextAmount = (answers) => 100 + answers;

class Model {
  received = [];
  version = 0;
  outage = null;
  /** The amounts that have had a no, and those of them of which the agent has not been told. */
  turnedDown = new Set();
  untold = new Set();
  /** The special cases that the steps have reached. */
  reached = new Set();

  /** The agent waits on an amount, or on "a question". */
  pause(waitsOn) {
    Object.assign(this, { waitsOn, request: null, leastNeeded: 0, rejectedByHand: new Set() });
    if (waitsOn === "a question") return;
    if (this.untold.has(waitsOn)) this.reached.add("a no that stands for a new pause");
    if (this.untold.has(waitsOn) || waitsOn === RULE_REJECTS) this.turnDown();
    else if (waitsOn === RULE_APPROVES && !this.turnedDown.has(waitsOn) && !this.personSaidNo)
      this.approve(waitsOn);
    else this.open(waitsOn);
  }

  /** On one pause, no request asks less than an earlier one did. */
  open(amount, votes = []) {
    const id = ++this.version;
    this.leastNeeded = Math.max(this.leastNeeded, needed(amount));
    this.request = { id, version: id, amount, needed: this.leastNeeded, votes: new Set(votes) };
  }

  get owesRefusal() {
    return this.untold.has(this.waitsOn);
  }

  byHand(amount) {
    if (this.request || this.owesRefusal) return "approval_open";
    if (this.rejectedByHand.has(amount))
      return this.reached.add("a rejected request written again") && "action_invalid";
    this.open(amount);
    return "accepted";
  }

  /** `seen` is the request as it was when the person last looked. */
  decide(who, seen, outcome, amount) {
    const { request } = this;
    if (seen.id !== request?.id) return "approval_closed";
    if (seen.version !== request.version) return "stale_revision";
    if (outcome === "approve" && request.votes.has(who)) return "already_decided";
    const barred = [request.amount, RULE_REJECTS, ...this.rejectedByHand];
    if (outcome === "edit" && barred.includes(amount)) return "action_invalid";
    if (outcome === "reject") {
      if (this.waitsOn === "a question") this.rejectedByHand.add(request.amount);
      else this.personSaidNo = true;
      this.turnDown();
      return "accepted";
    }

    if (outcome === "approve") request.votes.add(who);
    else if (needed(amount) > request.needed) this.open(amount, [who]);
    else Object.assign(request, { amount, version: ++this.version, votes: new Set([who]) });
    if (this.request.votes.size >= this.request.needed) this.approve(this.request.amount);
    return "accepted";
  }

  approve(amount) {
    if (this.outage) this.open(amount);
    else this.deliver(amount);
  }

  turnDown() {
    this.request = null;
    if (this.waitsOn === "a question") return;
    this.turnedDown.add(this.waitsOn);
    this.untold.add(this.waitsOn);
    if (!this.outage) this.deliver("no");
  }

  recover() {
    if (this.owesRefusal) this.reached.add(`a no delivered after the agent was ${this.outage}`);
    this.outage = null;
    if (this.owesRefusal) this.deliver("no");
  }

  deliver(what) {
    this.untold.delete(this.waitsOn);
    this.received.push([this.waitsOn, what]);
    this.pause(nextAmount(this.received.length));
  }
}

/** Notes each answer with what it was waiting on, and then proposes something new. */
async function startAgent() {
  const before = (agent) => Promise.all(POLICIES.map((one) => bay.policy(agent, one))).then(() => null);
  const world = { received: [], pauses: 0 };
  world.pauseOn = (waitsOn) => {
    world.waitsOn = waitsOn;
    const id = `int${++world.pauses}`;
    const asked =
      waitsOn === "a question" ? { id, value: "Which?" } : batch([refund(waitsOn)], undefined, id);
    return langgraphPause(asked, `p${world.pauses}`);
  };
  const { agent } = Object.assign(world, await bay.pausedOn(world.pauseOn(40), { before }));
  agent.on.send = (call) => {
    if (world.refusing) return call.respond(403);
    const { resume, amount } = call.message.parts[0].data;
    const [{ type, edited_action: edited } = {}] = resume?.decisions ?? [];
    world.received.push([
      world.waitsOn,
      type === "reject" ? "no" : (amount ?? edited?.args.amount ?? world.waitsOn),
    ]);
    agent.task = remote("INPUT_REQUIRED", world.pauseOn(nextAmount(world.received.length)));
    call.answer({ task: agent.task });
  };
  return world;
}

/** Waits until Taskbay and the agent are where the model is, and returns the open request if there is one. */
function agree(world, model, known) {
  const { task, received } = world;
  return runUntil(async () => {
    const { pauseId, commands } = await task.view();
    const queued = commands.filter(({ status }) => status === "pending" || status === "dispatching");
    if (queued.length > 0 && !(model.owesRefusal && queued.every((one) => one.pauseId === pauseId)))
      await bay.retryNow(task);
    expect(pauseId).toBe(`p${world.pauses}`);
    expect(queued.map((one) => one.pauseId)).toEqual(model.owesRefusal ? [pauseId] : []);
    // The outage has been met, so what follows is a retry.
    if (model.owesRefusal) expect(queued[0].error).not.toBeNull();
    expect(received).toEqual(model.received);

    const [open] = (await listApprovals(bay.admin, { taskId: task.id, status: "open", limit: 2 })).items;
    expect(!!open).toBe(!!model.request);
    if (!open) return null;
    const { id, amount, needed, votes } = model.request;
    expect([sectionsOf(open.action)[0].values.amount, open.missing.approvals]).toEqual([
      amount,
      needed - votes.size,
    ]);
    expect(known.get(open.id) ?? id).toBe(id);
    known.set(open.id, id);
    return open;
  });
}

const who = fc.nat(2);
/** None of what people write is an amount that the agent proposes. */
const written = fc.constantFrom(6, 800);
const step = (weight, type, more) => ({
  weight,
  arbitrary: fc.record({ type: fc.constant(type), who, ...more }),
});
const STEPS = fc.array(
  fc.oneof(
    step(12, "approve", { looksFirst: fc.constantFrom(true, true, true, false) }),
    step(3, "edit", { looksFirst: fc.boolean(), amount: fc.constantFrom(6, 800, RULE_REJECTS) }),
    step(5, "reject", { looksFirst: fc.constantFrom(true, true, false) }),
    step(3, "pause", { amount: fc.constantFrom(40, 900, RULE_APPROVES, RULE_REJECTS) }),
    step(2, "pause", { amount: fc.constant("a question") }),
    step(2, "pauseAgain"),
    step(5, "byHand", { amount: written }),
    step(1, "expire"),
    step(4, "network", { outage: fc.constantFrom("refusing", "down") }),
    step(1, "chat"),
  ),
  { minLength: 35, maxLength: 35 },
);

/** Begins an outage, or ends the one that is going on. */
async function changeNetwork(world, model, outage) {
  if (model.outage === "down") await world.agent.start();
  else if (!model.outage && outage === "down") await world.agent.stop();
  world.refusing = !model.outage && outage === "refusing";
  if (model.outage) model.recover();
  else model.outage = outage;
}

async function run(steps) {
  const [world, model, known] = [await startAgent(), new Model(), new Map()];
  const people = await Promise.all([0, 1, 2].map(() => bay.reviewer(world.agent)));
  const author = await bay.reviewer(world.agent, "Author", "operate");
  model.pause(40);
  let open = await agree(world, model, known);
  const screens = people.map(() => ({ real: open, model: { ...model.request } }));

  for (const { type, who, amount = model.waitsOn, looksFirst, outage } of steps) {
    if (type === "network") await changeNetwork(world, model, outage);
    else if (type === "chat") {
      if (model.request || model.owesRefusal) expect(await refusal(world.task.send("yes"))).toBe("task_held");
    } else if (type === "expire") {
      if (open) await bay.expire(open).then(() => model.turnDown());
    } else if (type === "pause" || type === "pauseAgain") {
      if (model.outage === "down") continue;
      await bay.moveOn(world, "INPUT_REQUIRED", world.pauseOn(amount));
      model.pause(amount);
    } else if (type === "byHand") {
      const answer = await refusal(bay.byHand(author, world.task, { kind: "send_data", values: { amount } }));
      expect(answer).toBe(model.byHand(amount));
    } else {
      if (looksFirst && open) screens[who] = { real: open, model: { ...model.request } };
      const { real, model: seen } = screens[who];
      const edited = { ...sectionsOf(real.action)[0].values, amount };
      const action = type === "edit" ? withValues(real.action, [edited]) : undefined;
      const answer = await refusal(bay.decide(real, type, { by: people[who], action }));
      expect(answer).toBe(model.decide(who, seen, type, amount));
    }
    open = await agree(world, model, known);
  }
  return model;
}

function kindOf([waitedOn, what]) {
  if (waitedOn === "a question") return "written by hand";
  if (waitedOn === RULE_APPROVES || waitedOn === RULE_REJECTS)
    return what === "no" ? "ruled out" : "ruled in";
  return what === "no" ? "refused" : what === waitedOn ? "approved" : "edited";
}

test("an agent receives as approved only what a quorum saw or a rule allowed, once, and never after a no", async () => {
  const models = await Promise.all(fc.sample(STEPS, { seed: 165, numRuns: 6 }).map(run));

  const askedAgain = await db().query(sql`
    select later.id from decision_requests r join decision_requests later using (task_id, pause_id)
    where r.status in ('rejected', 'expired') and r.requester_membership_id is null and later.sequence > r.sequence`);
  expect(askedAgain).toEqual([]);

  // The steps reached every kind of ending.
  const reached = models.flatMap(({ received, reached }) => [...received.map(kindOf), ...reached]);
  expect([...new Set(reached)].sort()).toEqual([
    "a no delivered after the agent was down",
    "a no delivered after the agent was refusing",
    "a no that stands for a new pause",
    "a rejected request written again",
    "approved",
    "edited",
    "refused",
    "ruled in",
    "ruled out",
    "written by hand",
  ]);
  const endings = await db().query(
    sql`select distinct coalesce(lapse, status) as ending from decision_requests order by 1`,
  );
  expect(endings.map(({ ending }) => ending)).toEqual([
    "approved",
    "expired",
    "moved_on",
    "pending",
    "rejected",
    "stricter_policy",
  ]);
}, 300_000);

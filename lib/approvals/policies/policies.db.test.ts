import { describe, expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { exported } from "@/e2e/support/audit";
import { batch, extensionPause, langgraphPause } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { describeChanges } from "@/lib/audit/wording/describe-changes";
import { withValues } from "@/lib/model/actions";
import { db, sql } from "@/lib/platform/db";
import { SKILL_ROUTING } from "@/lib/protocols/a2a/extensions";
import { getPolicy, policiesWithWarnings, policyInputSchema, savePolicy } from "..";

const bay = openWithApprovals();

const callOf = (args, name = "act") => langgraphPause(batch([{ name, args }]));
const approve = (...conditions) => ({ effect: "approve", tool: "act", conditions });
const reject = (...conditions) => ({ effect: "reject", tool: "act", conditions });
const edit = (approval, values) =>
  bay.decide(approval, "edit", { action: withValues(approval.action, [values]) });

async function expectStatus(pause, before, status) {
  const { task, ...prepared } = await bay.pausedOn(pause, { before });
  return { approval: await bay.requests(task, status), ...prepared };
}

describe("an agent's call", () => {
  test.each([
    [[approve("dry_run = true")], { dry_run: true }, "approved"],
    [[approve("dry_run = true")], { DRY_RUN: true }, "pending"],
    [[approve('to contains "@example.com"')], { to: "x@example.com.evil.test" }, "pending"],
    [[approve('to contains "boss@example.com"')], { to: ["boss@example.com", "b@other.test"] }, "pending"],
    [[approve('command contains "git status"')], { command: "git status; rm -rf data" }, "pending"],
    [[approve(), reject('command contains "rm -rf"')], { command: "rm  -rf data" }, "pending"],
    [
      [approve(), reject(String.raw`path contains "C:\backup"`)],
      { path: String.raw`C:\backup\x` },
      "rejected",
    ],
    [[approve("amount < 100")], { amount: -50_000 }, "pending"],
    [
      [approve('command runs "git status"'), reject("command runs rm")],
      { command: "git status -s" },
      "approved",
    ],
    [[approve(), reject("command runs rm")], { command: "cd x && /bin/rm y" }, "rejected"],
  ])("under %j with %j is %s", async (policies, args, status) => {
    const before = async (agent) => {
      for (const policy of policies) await bay.policy(agent, policy);
    };
    expect((await expectStatus(callOf(args), before, status)).approval.action.calls[0].args).toEqual(args);
  });
});

describe("an edit", () => {
  test("that a rule may reject is refused, and changes nothing", async () => {
    const { approval } = await bay.pending(callOf({ amount: 5 }), reject("amount > 5000"));
    for (const values of [{ amount: 9000, Amount: 1 }, { amount: 1, Amount: 9000 }, { Amount: 1 }, {}])
      expect(await refusal(edit(approval, values))).toBe("action_invalid");
    expect(await edit(approval, { amount: 6 })).toMatchObject({ status: "approved", revision: 2 });
  });

  test("of a request that names no tool is refused when a rule for some tool may reject it", async () => {
    const { approval } = await bay.pending(extensionPause(), reject("amount > 5000"));
    expect(await refusal(edit(approval, { amount: 9000 }))).toBe("action_invalid");
  });

  test("of JSON in a text, where a rule looks for an object, is refused", async () => {
    const { approval } = await bay.pending(
      callOf({ payment: '{"amount":5}' }),
      reject("payment.amount > 5000"),
    );
    expect(await refusal(edit(approval, { payment: '{"amount":9000}' }))).toBe("action_invalid");
  });

  test("that leaves alone what a rule could not evaluate is for people to make", async () => {
    const { approval } = await bay.pending(callOf({ to: "a" }), reject("amount > 5000"));
    expect(await edit(approval, { to: "b" })).toMatchObject({ status: "approved" });
  });
});

describe("saving a policy", () => {
  test("that approves a skill needs an agent that routes skills", async () => {
    const skills = ["refunds"];
    const rule = { effect: "approve", skillId: "refunds" };
    const plain = await bay.connect({ skills });
    await expect(bay.policy(plain, rule)).rejects.toThrow("does not say which skill it uses");
    const routed = await bay.connect({ skills, extensions: [{ uri: SKILL_ROUTING }] });
    expect(await bay.policy(routed, rule)).toMatchObject({ skillId: "refunds", warnings: [] });
  });

  test("does not undo a change made since it was read, and the audit trail says what changed", async () => {
    const { id, version, agentId } = await bay.policy(await bay.connect(), {});
    const save = (change) =>
      savePolicy(bay.admin, policyInputSchema.parse({ name: "Policy", agentId, version, ...change }), id);
    const saved = await save({ starterMayDecide: false });
    expect(await refusal(save({ name: "Renamed" }))).toBe("stale_revision");
    expect(await getPolicy(bay.admin, id)).toEqual(saved);

    const facts = (await exported(bay.admin)).trim().split("\n").map(JSON.parse);
    const { changes } = facts.find(
      (fact) => fact.action === "policy.changed" && fact.targetId === id,
    ).details;
    expect(changes).toEqual([{ field: "starterMayDecide", before: true, after: false }]);
    expect(describeChanges(changes)).toBe(
      ": whether the person who started the task may decide from yes to no",
    );
  });
});

describe("a policy that 0.1.0 stored", () => {
  const DEFAULTS = {
    skillId: null,
    tool: null,
    minRisk: null,
    conditions: [],
    risk: null,
    lifetimeSeconds: null,
  };
  async function store(id, rule) {
    const whole = {
      ...DEFAULTS,
      effect: "review",
      requiredApprovals: 1,
      teamIds: [],
      starterMayDecide: true,
      ...rule,
    };
    await db().query(
      sql`update approval_policies set rule_json = ${JSON.stringify(whole)}::text::jsonb where id = ${id}`,
    );
    return { id };
  }
  const stored = async (agent, rule) => store((await bay.policy(agent, {})).id, rule);

  test.each([
    [approve('to contains "@example.com"'), { to: "a@example.com" }, "to is at example.com"],
    [approve('command contains "git status"'), { command: "git status -s" }, 'command runs "git status"'],
    [approve('env != "prod*"'), { env: "prod" }, 'env starts with "prod"'],
    [approve("amount < 100"), { amount: -5 }, "amount between 0 and 100"],
    [{ effect: "approve" }, {}, "*"],
    [{ effect: "approve", tool: "act or wait" }, {}, "act, wait"],
    [{ effect: "approve", tool: "act|wait" }, {}, "act, wait"],
    [{ effect: "approve", tool: "search web" }, {}, '"search web"'],
    [approve("amount is small"), { amount: 1 }, null],
  ])("as %j opens unchanged, leaves %j to people, and suggests %s", async (rule, args, replacement) => {
    const { id } = await expectStatus(callOf(args), (agent) => stored(agent, rule), "pending");
    expect(await getPolicy(bay.admin, id)).toMatchObject({ ...rule, warnings: [{ replacement }] });
    expect(await policiesWithWarnings(bay.admin)).toContainEqual({ id, name: "Policy" });
  });

  test.each([
    [reject("amount > 1.125"), { amount: 2 }],
    [reject("AMOUNT > 5"), { amount: 9 }],
    [reject(String.raw`path contains "C:\\Users"`), { path: String.raw`C:\Users\a` }],
    [reject(String.raw`text contains "a\nb"`), { text: "a\nb" }],
    [reject("ids contains 5"), { ids: [4, 5] }],
    [{ effect: "reject", tool: "wait|ACT" }, {}],
  ])("as %j rejects %j", async (rule, args) => {
    const { approval } = await expectStatus(callOf(args), (agent) => stored(agent, rule), "rejected");
    expect(approval.decisions).toMatchObject([{ reviewer: null }]);
  });

  test("keeps its demand when it no longer parses", async () => {
    const before = async (agent) => {
      await bay.policy(agent, approve());
      await stored(agent, { tool: "^pay$", conditions: ["amount is large"], requiredApprovals: 3 });
    };
    expect((await expectStatus(callOf({}), before, "pending")).approval.policy.requiredApprovals).toBe(3);
  });

  test("does not begin to approve requests that name no tool", async () => {
    const before = (agent) => stored(agent, { effect: "approve", tool: "*" });
    expect((await expectStatus(extensionPause(), before, "pending")).approval.policy.automatic).toBe(null);
  });

  test("with names in another letter case is given the spelling of what it approved", async () => {
    const before = async (agent) => ({ id: (await bay.policy(agent, approve("amount >= 1"))).id });
    const { id } = await expectStatus(callOf({ amount: 5 }), before, "approved");
    await store(id, { ...approve("Amount >= 1"), tool: "ACT" });
    const { warnings } = await getPolicy(bay.admin, id);
    expect(warnings.map(({ replacement }) => replacement)).toEqual(["act", "amount >= 1"]);
  });
});

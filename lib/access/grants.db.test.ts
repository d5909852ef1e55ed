import { describe, expect, test } from "vitest";
import { create, setData, shows } from "@/e2e/support/a2ui";
import { drain } from "@/e2e/support/drain";
import { ISSUER, newMember, tokenOf } from "@/e2e/support/members";
import { openWithAgents, QUESTION, refusal } from "@/e2e/support/tasks";
import { task as remoteTask } from "@/e2e/support/wire";
import { getAgent, listAgents, listSnapshots, refreshAgent } from "@/lib/agents";
import { freshnessFeedFor } from "@/lib/operations/freshness-feed";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { SKILL_ROUTING } from "@/lib/protocols/a2a/extensions";
import * as tasks from "@/lib/tasks";
import * as access from "./index";

const bay = openWithAgents();
const PAGE = { limit: 50 };
const ROUTED = { skills: ["refund", "payroll"], extensions: [{ uri: SKILL_ROUTING }] };
const parts = [{ text: "Go" }];

const ids = ({ items }) => items.map(({ id }) => id).sort();
const member = (role = "operator") => newMember(role, bay.admin.organizationId);
const grant = (agent, terms, actor = bay.admin) =>
  access.grant(actor, access.newGrantSchema.parse({ agentId: agent.id, permission: "read", ...terms }));
const to = ({ membershipId }) => ({ subjectType: "membership", subjectId: membershipId });
const start = (actor, agent, more) => tasks.startTask(actor, { agentId: agent.id, parts, ...more });
const reply = (actor, taskId) => tasks.sendMessage(actor, taskId, { parts });
const sees = async (actor, agent) => (await refusal(getAgent(actor, agent.id))) === "accepted";

async function holder(agent, permission, { role, ...terms } = {}) {
  const actor = await member(role);
  await grant(agent, { ...to(actor), permission, ...terms });
  return actor;
}

/** An agent that answers each first message with a question, in a new context unless it is given one. */
async function askingAgent(card) {
  const agent = await bay.connect({ streaming: false, ...card });
  const known = new Map();
  agent.on.get = (call) => call.answer(known.get(call.params.id));
  agent.on.send = (call) => {
    const { taskId: id = newId(), contextId = newId() } = call.message;
    known.set(
      id,
      remoteTask("INPUT_REQUIRED", { id, contextId, message: { ...QUESTION, messageId: newId() } }),
    );
    call.answer({ task: known.get(id) });
  };
  return agent;
}

async function asked(actor, agent, more) {
  const { taskId } = await start(actor, agent, more);
  await drain();
  expect((await tasks.getTask(actor, taskId)).pauseId).not.toBeNull();
  return taskId;
}

test("with no grant, and from another organization, an agent and its tasks look absent", async () => {
  const agent = await askingAgent();
  const { id: commandId, taskId } = await start(bay.admin, agent);
  for (const actor of [await holder(await askingAgent(), "operate"), await newMember("admin")]) {
    for (const attempt of [
      () => getAgent(actor, agent.id),
      () => listSnapshots(actor, agent.id, PAGE),
      () => access.listReach(actor, agent.id, PAGE),
      () => grant(agent, to(actor), actor),
      () => start(actor, agent),
      () => tasks.getTask(actor, taskId),
      () => tasks.listEvents(actor, taskId, { ...PAGE, order: "asc" }),
      () => tasks.getCommand(actor, commandId),
      () => freshnessFeedFor(actor, taskId),
      () => tasks.cancelTask(actor, taskId),
      () => reply(actor, taskId),
    ])
      expect(await refusal(attempt()), String(attempt)).toBe("not_found");
    expect(ids(await listAgents(actor, PAGE))).not.toContain(agent.id);
    expect([ids(await tasks.listTasks(actor, PAGE)), await tasks.workloadByAgent(actor)]).toEqual([[], []]);
  }
});

test("what a member may do is the least of their grant, their role and their token's scopes", async () => {
  const agent = await askingAgent();
  const taskId = await asked(bay.admin, agent);
  const rows = [
    ["operator", "read", null, false, false],
    ["operator", "review", null, true, false],
    ["operator", "operate", null, true, true],
    ["viewer", "operate", null, false, false],
    ["viewer", "operate", ["read", "operate", "decide", "admin"], false, false],
    ["operator", "read", ["read", "operate", "decide"], false, false],
    ["operator", "operate", ["read", "decide"], true, false],
    ["operator", "operate", ["read", "operate"], false, true],
    ["admin", "read", null, true, true],
    ["admin", "operate", ["read", "admin"], false, false],
  ];
  for (const [role, permission, scopes, ...expected] of rows) {
    const person = await holder(agent, permission, { role });
    const actor = scopes ? (await tokenOf(person, scopes)).actor : person;
    const [{ reviews }] = await db().query(
      sql`select ${access.allowed(actor, "review", { task: "t" })} as reviews from tasks t where id = ${taskId}`,
    );
    const { operable } = await tasks.getTask(actor, taskId);
    const row = String([role, permission, scopes]);
    expect([reviews, operable], row).toEqual(expected);
    expect(await refusal(start(actor, agent)), row).toBe(operable ? "accepted" : "forbidden");
    if (operable) continue;
    for (const act of [reply, tasks.cancelTask, tasks.abandonTask])
      expect(await refusal(act(actor, taskId)), row).toBe("forbidden");
  }
});

test("a team's grant follows who is in the team, and ends with the team", async () => {
  const [agent, operator] = [await askingAgent(), await member()];
  const { id } = await access.createTeam(bay.admin, "Support");
  await grant(agent, { subjectType: " Team", subjectId: id.toUpperCase() });
  const seen = [await sees(operator, agent)];
  for (const change of [access.addToTeam, access.removeFromTeam, access.addToTeam, access.deleteTeam]) {
    await change(bay.admin, id, operator.membershipId);
    seen.push(await sees(operator, agent));
  }
  expect(seen).toEqual([false, true, false, true, false]);
  expect(ids(await access.listGrants(bay.admin, { ...PAGE, agentId: agent.id }))).toEqual([]);
});

test("a grant to the organization reaches its members only, and one revocation ends it however often it was given", async () => {
  const [agent, viewer, outsider] = [await askingAgent(), await member("viewer"), await newMember("admin")];
  const [first, again] = await Promise.all([1, 2].map(() => grant(agent, { subjectType: "organization" })));
  expect(again).toEqual(access.grantSchema.parse(first));
  expect(await refusal(access.revokeGrant(outsider, first.id))).toBe("not_found");
  expect(await refusal(access.revokeGrant(viewer, first.id))).toBe("forbidden");
  expect([await sees(viewer, agent), await sees(outsider, agent)]).toEqual([true, false]);
  await access.revokeGrant(bay.admin, first.id);
  expect(await sees(viewer, agent)).toBe(false);
});

test("a grant comes from an administrator, and names a subject of the organization and a skill of the card", async () => {
  const [agent, outsider] = [await askingAgent(ROUTED), await newMember("admin")];
  const operator = await holder(agent, "operate");
  for (const subject of [
    to(outsider),
    { subjectType: "organization", subjectId: outsider.organizationId },
    { subjectType: "team", subjectId: (await access.createTeam(outsider, "Theirs")).id },
    { subjectType: "team", subjectId: operator.membershipId },
  ])
    expect(await refusal(grant(agent, subject))).toBe("not_found");
  expect(await refusal(grant(agent, { ...to(operator), skillId: "Refund" }))).toBe("skill_unknown");
  expect(await refusal(grant(agent, { subjectType: "organization" }, operator))).toBe("forbidden");
});

test("who can reach an agent is listed with every grant that lets them, and a removed member returns with none", async () => {
  const agent = await askingAgent(ROUTED);
  const [operator, ungranted] = [await holder(agent, "operate", { skillId: "refund" }), await member()];
  const team = await access.createTeam(bay.admin, "Finance");
  await access.addToTeam(bay.admin, team.id, operator.membershipId);
  await grant(agent, { subjectType: "team", subjectId: team.id });
  const reach = async ({ membershipId }) =>
    (await access.listReach(bay.admin, agent.id, PAGE)).items.find(({ id }) => id === membershipId);
  expect(access.reachSchema.parse(await reach(operator)).grants).toMatchObject([
    { subjectType: "membership", permission: "operate", skillId: "refund" },
    { subjectName: "Finance", permission: "read", skillId: null },
  ]);
  expect([await reach(bay.admin), await reach(ungranted)]).toMatchObject([
    { role: "admin", grants: [] },
    undefined,
  ]);

  await access.removeMember(bay.admin, operator.membershipId);
  const identity = { issuer: ISSUER, subject: operator.userId, name: "operator", role: "operator" };
  expect(await access.addMember(await access.commandLineActorOf("local"), identity)).toBe(
    operator.membershipId,
  );
  expect([await reach(operator), await sees(operator, agent)]).toEqual([undefined, false]);
});

describe("a grant for own tasks", () => {
  test("shows and follows up only what the member started", async () => {
    const agent = await askingAgent();
    const operator = await holder(agent, "operate", { ownTasksOnly: true });
    const [theirs, own] = await Promise.all([asked(bay.admin, agent), asked(operator, agent)]);
    expect(ids(await tasks.listTasks(operator, PAGE))).toEqual([own]);
    expect(await refusal(start(operator, agent, { inContextOf: theirs }))).toBe("not_found");
    expect(await refusal(start(operator, agent, { inContextOf: own }))).toBe("accepted");
    expect(await refusal(reply(operator, own))).toBe("accepted");

    await grant(agent, to(operator));
    expect(await refusal(reply(operator, theirs))).toBe("forbidden");
    expect(await refusal(start(operator, agent, { inContextOf: theirs }))).toBe("forbidden");
  });

  test.each([undefined, "refund"])(
    "sends nothing into a context that also holds a task hidden from the member (skill: %s)",
    async (skillId) => {
      const agent = await askingAgent(ROUTED);
      const operator = await holder(agent, "operate", { ownTasksOnly: true, skillId });
      const own = await asked(operator, agent, { skillId });
      await start(bay.admin, agent, { skillId, inContextOf: own });
      expect(await refusal(reply(operator, own))).toBe("forbidden");
      expect(await refusal(start(operator, agent, { skillId, inContextOf: own }))).toBe("forbidden");
      expect(await refusal(tasks.cancelTask(operator, own))).toBe("accepted");
    },
  );
});

describe("a grant for one skill", () => {
  const refund = { skillId: "refund" };

  test("shows that skill and its tasks only", async () => {
    const agent = await askingAgent(ROUTED);
    const viewer = await holder(agent, "read", { ...refund, role: "viewer" });
    const { taskId } = await start(bay.admin, agent, refund);
    for (const skillId of ["payroll", undefined]) await start(bay.admin, agent, { skillId });
    expect(ids(await tasks.listTasks(viewer, PAGE))).toEqual([taskId]);
    expect(JSON.stringify(await getAgent(viewer, agent.id))).not.toContain("payroll");
    expect(await refusal(listSnapshots(viewer, agent.id, PAGE))).toBe("forbidden");
  });

  test("sends only to that skill and in a new context, and every message is routed", async () => {
    const agent = await askingAgent(ROUTED);
    const operator = await holder(agent, "operate", refund);
    const own = await asked(operator, agent, refund);
    for (const more of [{}, { skillId: "payroll" }, { ...refund, inContextOf: own }])
      expect(await refusal(start(operator, agent, more))).toBe("forbidden");
    await reply(operator, own);
    await drain();
    expect(agent.got("send").map(({ params }) => params.metadata)).toEqual(
      [1, 2].map(() => ({ [SKILL_ROUTING]: refund })),
    );
  });

  test("answers no task whose context holds work on another skill", async () => {
    const agent = await askingAgent(ROUTED);
    const operator = await holder(agent, "operate", refund);
    await grant(agent, to(operator));
    const payroll = await asked(bay.admin, agent, { skillId: "payroll" });
    const followUp = await asked(bay.admin, agent, { ...refund, inContextOf: payroll });
    expect(await refusal(reply(operator, followUp))).toBe("forbidden");
  });

  test("sends no failed follow-up again into the context of another skill", async () => {
    const agent = await askingAgent(ROUTED);
    const operator = await holder(agent, "operate", refund);
    const payroll = await asked(bay.admin, agent, { skillId: "payroll" });
    agent.on.send = (call) => call.refuse(-32005);
    const { id } = await (await bay.start(agent, { ...refund, inContextOf: payroll })).command("failed");
    expect(await refusal(tasks.resendCommand(operator, id))).toBe("forbidden");
  });

  test("sends nothing once the card stops declaring skill routing", async () => {
    const agent = await askingAgent(ROUTED);
    const operator = await holder(agent, "operate", refund);
    const own = await asked(operator, agent, refund);
    expect(await getAgent(operator, agent.id)).toMatchObject({ operable: true });
    agent.card.extensions = [];
    await refreshAgent(bay.admin, agent.id);
    expect(await getAgent(operator, agent.id)).toMatchObject({ operable: false });
    expect(await refusal(start(operator, agent, refund))).toBe("skill_not_routed");
    expect(await refusal(reply(operator, own))).toBe("skill_not_routed");
  });
});

test("a surface from an earlier task of the context shows only to those who may read that task", async () => {
  const agent = await bay.connect({ streaming: false, ...ROUTED });
  const answered = async (input, ...messages) => {
    const task = await bay.start(agent, input);
    const done = remoteTask("COMPLETED", { id: newId(), message: shows(newId(), ...messages) });
    (await agent.next("send")).answer({ task: done });
    return task.until("COMPLETED");
  };
  const first = await answered({ skillId: "payroll" }, create(), setData("/salary", 90));
  const second = await answered({ skillId: "refund", inContextOf: first.id }, setData("/refund", 5));
  const reader = await holder(agent, "read", { skillId: "refund" });

  expect((await tasks.getSurfaces(bay.admin, second.id)).surfaces[0].data).toEqual({ salary: 90, refund: 5 });
  expect((await tasks.getSurfaces(reader, second.id)).surfaces).toEqual([]);
  expect(await refusal(tasks.getSurfaces(reader, first.id))).toBe("not_found");
});

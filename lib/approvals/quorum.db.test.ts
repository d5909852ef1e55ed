import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { identityOf, tokenOf } from "@/e2e/support/members";
import { adkPause } from "@/e2e/support/pauses";
import { refusal } from "@/e2e/support/tasks";
import { addToTeam, createTeam, removeFromTeam, removeMember, setRole, setUserEnabled } from "@/lib/access";
import { inboxQuerySchema, listInbox } from "@/lib/inbox";
import { audienceOf } from "@/lib/notifications/audience";
import { goAway } from "@/lib/ownership";
import { systemActor } from "@/lib/platform/actor";
import { db, sql } from "@/lib/platform/db";
import { readableTask } from "@/lib/tasks";
import { getApproval, listReviewers, takeBackRequest } from ".";
import { missingFrom } from "./quorum";

const bay = openWithApprovals();

test("as many seats are filled as any seating of the voters could fill", async () => {
  const teams = ["A", "B", "C", "D"].map((id) => ({ id, name: id }));
  const mostSeated = ([voter, ...rest], free) =>
    voter
      ? Math.max(
          mostSeated(rest, free),
          ...free.flatMap((id) =>
            voter.includes(id)
              ? 1 +
                mostSeated(
                  rest,
                  free.filter((other) => other !== id),
                )
              : [],
          ),
        )
      : 0;
  const ids = teams.map(({ id }) => id);
  const holds = fc.asyncProperty(
    fc.array(fc.subarray(ids), { maxLength: 6 }),
    fc.integer({ min: 4, max: 6 }),
    async (voters, requiredApprovals) => {
      const people = voters.map((teamIds) => ({ teamIds }));
      const missing = await missingFrom(db(), { requiredApprovals, teams }, people);
      const empty = teams.length - mostSeated(voters, ids);
      expect([missing.teams.length, missing.approvals]).toEqual([
        empty,
        Math.max(empty, requiredApprovals - voters.length),
      ]);
    },
  );
  await fc.assert(holds, { seed: 4, numRuns: 300 });
});

/** A request that needs someone from each of two teams, and its reviewers by name. */
async function twoTeamRequest(requiredApprovals) {
  const before = async (agent) => {
    const people = {};
    for (const name of ["a", "a2", "b", "both", "neither", "neither2"])
      people[name] = await bay.reviewer(agent, name);
    const teamIds = [];
    for (const names of [
      ["a", "a2", "both"],
      ["b", "both"],
    ]) {
      const { id } = await createTeam(bay.admin, `${names[0]} of ${agent.id}`);
      for (const name of names) await addToTeam(bay.admin, id, people[name].membershipId);
      teamIds.push(id);
    }
    await bay.policy(agent, { requiredApprovals, teamIds });
    return { people, teamIds };
  };
  const held = await bay.pausedOn(adkPause(), { before });
  const approval = await bay.requests(held.task, "pending");
  const delegateTo = (name, by = held.people.b) =>
    bay.decide(approval, "delegate", { by, delegateMembershipId: held.people[name].membershipId });
  return { ...held, approval, delegateTo };
}

/** Who has it in their inbox, having checked that the same people would be notified. */
async function awaited({ task, approval, people }, leaveOut) {
  const news = { kind: "approval.requested", approvalId: approval.id, revision: 1, by: null };
  const told = await audienceOf(db(), await readableTask(db(), bay.admin, task.id), news);
  const names = [];
  for (const [name, person] of Object.entries(people).filter(([name]) => name !== leaveOut)) {
    const { items } = await listInbox(person, inboxQuerySchema.parse({}));
    expect([name, told.includes(person.membershipId)]).toEqual([name, items.length > 0]);
    if (items.length > 0) names.push(name);
  }
  return names;
}

test.each([
  [["both"], 2, ["a", "a2", "b", "neither", "neither2"]],
  [["both", "neither"], 1, ["a", "a2", "b"]],
  [["both", "neither", "neither2"], 1, ["a", "a2", "b"]],
  [["a", "a2"], 1, ["b", "both"]],
])(
  "of 3 approvals from two teams, the votes of %j leave %i, for which %j are asked",
  async (voters, left, asked) => {
    const request = await twoTeamRequest(3);
    const { approval, people } = request;
    for (const name of voters) await bay.decide(approval, "approve", { by: people[name] });
    expect((await getApproval(bay.admin, approval.id)).missing.approvals).toBe(left);
    expect(await awaited(request)).toEqual(asked);
    const { items } = await listReviewers(people.a, approval.id);
    expect(items.filter(({ name, needed }) => needed && name in people).map(({ name }) => name)).toEqual(
      asked,
    );
    expect((await bay.decide(approval, "approve", { by: people[asked[0]] })).missing.approvals).toBe(
      left - 1,
    );
  },
);

describe("a delegated request stays with those whose approval would count", () => {
  test("when its delegate is in neither team", async () => {
    const request = await twoTeamRequest(2);
    expect(await request.delegateTo("neither")).toMatchObject({
      assigneeDecidesAlone: false,
      obstacle: null,
    });
    expect(await awaited(request)).toEqual(["a", "a2", "b", "both", "neither"]);
    await bay.decide(request.approval, "approve", { by: request.people.a });
    expect((await bay.decide(request.approval, "approve", { by: request.people.b })).status).toBe("approved");
  });

  test.each([
    ["leaves", (who) => removeMember(bay.admin, who.membershipId)],
    ["loses the role", (who) => setRole(bay.admin, who.membershipId, "viewer")],
    [
      "loses the grant",
      (who) => db().query(sql`delete from access_grants where subject_id = ${who.membershipId}`),
    ],
    ["loses the team", (who, [teamId]) => removeFromTeam(bay.admin, teamId, who.membershipId)],
    ["is disabled", (who) => setUserEnabled(systemActor(who.organizationId), identityOf(who), false)],
    ["is away", (who) => goAway(who, {})],
  ])("when its delegate %s", async (_, change) => {
    const request = await twoTeamRequest(2);
    const { approval, people, teamIds } = request;
    await request.delegateTo("a");
    expect(await awaited(request)).toEqual(["a"]);
    await change(people.a, teamIds);
    expect(await awaited(request, "a")).toEqual(["a2", "b", "both"]);
    expect((await bay.decide(approval, "approve", { by: people.a2 })).missing.approvals).toBe(1);
  });
});

test("a delegation is ended by who made it, its delegate or an administrator, and by nobody else", async () => {
  const request = await twoTeamRequest(2);
  const { task, approval, people } = request;
  for (const taker of [people.b, people.a, bay.admin]) {
    await request.delegateTo("a");
    const others = [people.both, (await tokenOf(people.b, ["read", "operate"])).actor];
    for (const other of others) expect(await refusal(takeBackRequest(other, approval.id))).toBe("forbidden");
    expect((await getApproval(people.both, approval.id)).canTakeBack).toBe(false);
    expect((await getApproval(taker, approval.id)).canTakeBack).toBe(true);
    expect(await takeBackRequest(taker, approval.id)).toMatchObject({ assignee: null, canTakeBack: false });
  }
  expect(await awaited(request)).toEqual(["a", "a2", "b", "both"]);
  expect((await task.facts()).filter((action) => action === "approval.taken_back")).toHaveLength(3);
});

import { expect } from "vitest";
import { addToTeam, createTeam } from "@/lib/access";
import { listInbox } from "@/lib/inbox";
import { listNotifications } from "@/lib/notifications";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { getTask, RAISE, startTask } from "@/lib/tasks";
import { openWithApprovals } from "./approvals";
import { runDesk } from "./desk";
import { runUntil } from "./drain";
import { granted, newMember } from "./members";

/** `openWithApprovals`, with desks that each have their own people, so that tests can run side by side. */
export function openWithTeams(options) {
  const bay = openWithApprovals(options);

  bay.desk = async (card) => {
    const agent = runDesk(await bay.connect({ streaming: false, name: "Desk", ...card }));
    const { organizationId } = bay.admin;
    return Object.assign(agent, {
      member: async (name, permission = "operate", limits = {}, role = "operator") =>
        granted(await newMember(role, organizationId, name), agent.id, permission, limits),

      /** Starts a task, and waits until its first message has had its fate and any request is open. */
      async task(starter, text = "Plan it") {
        const { taskId } = await startTask(starter, { agentId: agent.id, parts: [{ text }] });
        await runUntil(async () =>
          expect((await getTask(bay.admin, taskId)).commands[0].status).toMatch(/succeeded|failed|uncertain/),
        );
        return taskId;
      },

      async approval(starter, text = "Approve it") {
        return bay.requests({ id: await this.task(starter, text) }, "pending");
      },

      items: async (reader, query) =>
        (await listInbox(reader, { view: "needs-you", limit: 200, agentId: agent.id, ...query })).items,

      reasons: (...readers) =>
        Promise.all(
          readers.map(async (reader) => (await agent.items(reader)).map(({ reason }) => reason).join()),
        ),
    });
  };

  bay.team = async (...members) => {
    const team = await createTeam(bay.admin, newId());
    for (const { membershipId } of members) await addToTeam(bay.admin, team.id, membershipId);
    return team;
  };

  /** Waits until all that has been raised about the task has been fanned out. */
  bay.fannedOut = (taskId) =>
    runUntil(async () => {
      const pending = sql`select id from outbox_messages where topic = ${RAISE} and subject_id = ${taskId} and status <> 'processed'`;
      expect(await db().query(pending)).toEqual([]);
    });

  /** For each member, the kinds of what they have been told about the task, oldest first. */
  bay.told = async (taskId, ...members) => {
    await bay.fannedOut(taskId);
    const kindsFor = async (member) =>
      (await listNotifications(member, { limit: 200 })).items
        .filter((one) => one.taskId === taskId)
        .map(({ kind }) => kind)
        .reverse();
    return Promise.all(members.map(kindsFor));
  };
  return bay;
}

import { expect } from "vitest";
import {
  decide,
  getApproval,
  listApprovals,
  newRequestSchema,
  openRequest,
  policyInputSchema,
  savePolicy,
} from "@/lib/approvals";
import { EXPIRE } from "@/lib/approvals/add-request";
import { db, sql, transaction } from "@/lib/platform/db";
import { wakeGroup } from "@/lib/platform/outbox";
import { SYNC_REQUESTS, SEND } from "@/lib/tasks/commands/topics";
import { pollNow } from "@/lib/tasks/following/subscriptions";
import { runUntil } from "./drain";
import { granted, newMember } from "./members";
import { openWithAgents } from "./tasks";
import { task as remoteTask } from "./wire";

/** Runs SQL as a database owner can, with the triggers off. */
export function pastTriggers(statement) {
  return transaction(async (tx) => {
    await tx.query(sql`set local session_replication_role = replica`);
    await tx.query(statement);
  });
}

/** `openWithAgents`, with ways to bring an agent to a pause and to decide on it. */
export function openWithApprovals(options) {
  const bay = openWithAgents(options);

  /** Waits until the task's requests, newest first, have these statuses. Returns the newest. */
  bay.requests = (task, ...statuses) =>
    runUntil(async () => {
      const { items } = await listApprovals(bay.admin, { taskId: task.id, limit: 50 });
      expect(items.map(({ status }) => status)).toEqual(statuses);
      return items[0];
    });

  bay.until = ({ id }, wanted) =>
    runUntil(async () => {
      const approval = await getApproval(bay.admin, id);
      expect(approval).toMatchObject(wanted);
      return approval;
    });

  /** A new agent, polled, whose task is in this pause. `before` can set up what must precede the pause. */
  bay.pausedOn = async (pause, { card, before } = {}) => {
    const { agent, task, call } = await bay.sent({ streaming: false, ...card });
    const prepared = await before?.(agent);
    agent.task = remoteTask("INPUT_REQUIRED", { ...pause, history: [call.message] });
    call.answer({ task: agent.task });
    await task.until({ remoteTaskId: "t1" });
    return { agent, task, ...prepared };
  };

  /** The same, once its request is open. With `policies`, they are the agent's. */
  bay.pending = async (pause, ...policies) => {
    const before = async (agent) => {
      for (const policy of policies) await bay.policy(agent, policy);
    };
    const { agent, task } = await bay.pausedOn(pause, { before });
    return { agent, task, approval: await bay.requests(task, "pending") };
  };

  /** The agent's task changes, and Taskbay looks at once. */
  bay.moveOn = async ({ agent, task }, state, more) => {
    agent.task = state && remoteTask(state, more);
    await transaction((tx) => pollNow(tx, task));
  };

  bay.decide = ({ id, revision, digest }, outcome, { by = bay.admin, key, ...more } = {}) =>
    decide(
      by,
      id,
      { outcome, revision, digest, rationale: outcome === "approve" ? null : "Because.", ...more },
      key,
    );

  bay.policy = (agent, policy) =>
    savePolicy(bay.admin, policyInputSchema.parse({ name: "Policy", agentId: agent.id, ...policy }));

  bay.reviewer = async (agent, name = "Reviewer", permission = "review") =>
    granted(await newMember("operator", bay.admin.organizationId, name), agent.id, permission);

  bay.byHand = (actor, task, action) =>
    openRequest(actor, newRequestSchema.parse({ taskId: task.id, title: "May I?", action }));

  /** Cuts short the wait before a queued message's next try. */
  bay.retryNow = (task) => transaction((tx) => wakeGroup(tx, { topic: SEND, aggregateId: task.id }));

  /** Waits until Taskbay has drawn its conclusions from all that the task's ledger holds. */
  bay.reviewed = (task) =>
    runUntil(async () => {
      const waiting = await db().query(sql`
        select from outbox_messages where aggregate_id = ${task.id} and topic = ${SYNC_REQUESTS} and status <> 'processed'`);
      expect(waiting).toHaveLength(0);
    });

  bay.backdate = ({ id }) =>
    pastTriggers(sql`update decision_requests set expires_at = now() where id = ${id}`);

  bay.expire = async (approval) => {
    await bay.backdate(approval);
    await transaction((tx) => wakeGroup(tx, { topic: EXPIRE, aggregateId: approval.id }));
  };
  return bay;
}

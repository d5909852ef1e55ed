import { readdirSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeEach, expect } from "vitest";
import { connectAgent } from "@/lib/agents";
import { db, sql, transaction } from "@/lib/platform/db";
import { park } from "@/lib/platform/leases";
import { cancelTask, getCommand, getTask, listEvents, sendMessage, startTask } from "@/lib/tasks";
import { SWEEPS } from "@/lib/tasks/following/cursors";
import { SUBSCRIPTIONS } from "@/lib/tasks/following/subscriptions";
import { toEntry } from "@/lib/tasks/ledger/to-entry";
import { runUntil } from "./drain";
import { openInProcess } from "./in-process";
import { ScriptedAgent } from "./scripted-agent";
import { says, task as remoteTask } from "./wire";

export const textsOf = (items) => items.map(({ parts }) => parts.map(({ text }) => text ?? "").join(""));
export const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
export const refusal = (promise) =>
  promise.then(
    () => "accepted",
    (error) => error.code ?? error,
  );

export const QUESTION = says("q1", "Which one?");

/** One task as the local administrator sees and drives it. */
class TaskHandle {
  constructor(admin, command) {
    this.admin = admin;
    this.id = command.taskId;
    this.organizationId = admin.organizationId;
    this.opener = command;
  }

  view() {
    return getTask(this.admin, this.id);
  }

  /** Waits until the view has a state such as "WORKING", or the given fields. `text` is its artifacts' text. */
  until(wanted) {
    return runUntil(async () => {
      const view = await this.view();
      const seen = { ...view, text: textsOf(view.artifacts).join("") };
      expect(seen).toMatchObject(typeof wanted === "string" ? { state: `TASK_STATE_${wanted}` } : wanted);
      return seen;
    });
  }

  /** Waits until a command, by default the first, has a status or the given fields. */
  command(wanted, { id } = this.opener) {
    return runUntil(async () => {
      const command = await getCommand(this.admin, id);
      expect(command).toMatchObject(typeof wanted === "string" ? { status: wanted } : wanted);
      return command;
    });
  }

  send(text, more) {
    return sendMessage(this.admin, this.id, { parts: [{ text }], ...more });
  }

  cancel(actor) {
    return cancelTask(actor, this.id);
  }

  async events() {
    return (await listEvents(this.admin, this.id, { limit: 200, order: "asc" })).items;
  }

  /** The actions of its audit facts, in order: those of people and of Taskbay, unless others are asked for. */
  async facts(actorTypes = ["user", "system"]) {
    const rows = await db().query(sql`
      select action from security_audit_events
      where task_id = ${this.id} and actor_type = any(${actorTypes}::text[]) order by sequence`);
    return rows.map(({ action }) => action);
  }

  /** An event of the agent's, ready for the ledger. */
  async observation(event, more) {
    const entry = await toEntry(this, { text: JSON.stringify(event), wire: { event }, altered: null });
    return { task: this, entry, source: "stream", ...more };
  }
}

/** Tasks that a test leaves open would be polled whenever a later test lets time pass, which is all that they would do. */
async function stopFollowing(agents) {
  if (agents.length === 0) return;
  const ofAgents = sql`agent_id = any(${agents.map(({ id }) => id)}::uuid[])`;
  await transaction(async (tx) => {
    await park(tx, SUBSCRIPTIONS, sql`task_id in (select id from tasks where ${ofAgents})`);
    await park(tx, SWEEPS, ofAgents);
  });
}

/** `openInProcess`, with ways to connect scripted agents and to start tasks on them. */
export function openWithAgents({ worker, settings } = {}) {
  const bay = openInProcess({ worker, settings: { A2A_CARD_REFRESH_SECONDS: "3600", ...settings } });
  const agents = [];
  beforeEach(() => {
    const earlier = agents.length;
    return () => stopFollowing(agents.slice(earlier));
  });
  afterAll(() => Promise.all(agents.map((agent) => agent.stop())));

  bay.connect = async (card, input) => {
    const agent = await new ScriptedAgent(card, runUntil).start();
    agents.push(agent);
    agent.id = (await connectAgent(bay.admin, { cardUrl: agent.cardUrl, ...input })).agent.id;
    return agent;
  };

  bay.handle = (taskId) => new TaskHandle(bay.admin, { taskId });

  bay.start = async (agent, { text = "Go", key, ...input } = {}) =>
    new TaskHandle(
      bay.admin,
      await startTask(bay.admin, { agentId: agent.id, parts: [{ text }], ...input }, key),
    );

  /** A new agent that has received a task's first message and not answered it. */
  bay.sent = async (card, input) => {
    const agent = await bay.connect(card);
    const task = await bay.start(agent, input);
    return { agent, task, call: await agent.next("send") };
  };

  /** The same, answered with a task in `state`. A stream stays open. */
  bay.answered = async (state, card) => {
    const { agent, task, call } = await bay.sent(card);
    const message = state.endsWith("_REQUIRED") ? QUESTION : undefined;
    agent.task = remoteTask(state, { message, history: [call.message] });
    if (agent.card.streaming) call.stream({ task: agent.task });
    else call.answer({ task: agent.task });
    await task.until(state);
    return { agent, task, call };
  };

  bay.objectPath = (digest = "") => path.join(bay.config.objectDir, bay.admin.organizationId, digest);
  bay.objects = () => readdirSync(bay.objectPath()).sort();
  return bay;
}

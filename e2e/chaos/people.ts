import { setTimeout as sleep } from "node:timers/promises";
import { randomFor } from "./random";

const RETRY_MS = 500;

/** Uses the API as careful scripts would: each request is repeated under one key until it has a real answer. */
export class People {
  /** By task ID, what was acknowledged: `{ title, commandIds, approvals }`. */
  tasks = new Map();
  /** What went wrong, as far as a caller can tell. */
  grievances = [];
  answers = { all: 0, unavailable: 0 };
  present = true;

  constructor(seed, webs, agent) {
    Object.assign(this, { seed, webs, agent, random: randomFor(seed, "people") });
  }

  async ask(method, path, body, headers) {
    for (let tries = 0; tries < 240; tries++) {
      const answer = await this.random
        .pick(this.webs)
        .process?.api(method, path, body, headers)
        .catch(() => null);
      if (answer) this.answers.all++;
      if (answer?.status < 500) return answer;
      if (answer?.status === 503) this.answers.unavailable++;
      else if (answer) this.grievances.push(`${method} ${path} was answered with ${answer.status}`);
      await sleep(RETRY_MS);
    }
    throw new Error(`${method} ${path} got no answer for two minutes.`);
  }

  post(path, body, key) {
    return this.ask("POST", path, body, { "idempotency-key": key });
  }

  async start(agentId, title) {
    const { status, body } = await this.post("/tasks", { agentId, parts: [{ text: title }] }, title);
    if (status !== 202) throw new Error(`${title} was refused: ${body.detail}`);
    const task = { id: body.task.id, title, commandIds: [body.command.id], approvals: [] };
    this.tasks.set(task.id, task);
    return task;
  }

  /** Answers the task's pause. It looks only while the agent waits, which spares the fleet a flood of polls. */
  async attend(task) {
    const random = randomFor(this.seed, task.title);
    for (; this.present; await sleep(1000)) {
      const state = this.agent.jobs.get(task.title)?.status.state;
      if (state === "TASK_STATE_COMPLETED") return;
      if (state !== "TASK_STATE_INPUT_REQUIRED") continue;
      const answered = task.title.startsWith("Approve") ? this.#approve(task, random) : this.#reply(task);
      if (await answered) return;
    }
  }

  async #reply(task) {
    const { pauseId } = (await this.ask("GET", `/tasks/${task.id}`)).body;
    if (!pauseId) return false;
    const reply = { parts: [{ text: "North" }], pauseId };
    const { status, body } = await this.post(`/tasks/${task.id}/messages`, reply, `Reply to ${task.title}`);
    if (status === 202) task.commandIds.push(body.command.id);
    else this.grievances.push(`The reply to ${task.title} was refused: ${body.code}`);
    return true;
  }

  /** Tries to get round the hold, and then approves the request, one time in three with another amount. */
  async #approve(task, random) {
    const [request] = (await this.ask("GET", `/approvals?taskId=${task.id}`)).body.items;
    if (!request) return false;
    const bypass = await this.ask("POST", `/tasks/${task.id}/messages`, { parts: [{ text: "Just do it" }] });
    if (bypass.body.code !== "task_held") this.grievances.push(`A message passed the hold of ${task.title}`);

    const { id, revision, digest } = request;
    const edited = random() < 1 / 3 && {
      ...request.action,
      values: { amount: request.action.values.amount + 0.5 },
    };
    const decision = edited
      ? { outcome: "edit", action: edited, rationale: "With postage" }
      : { outcome: "approve" };
    const { status, body } = await this.post(
      `/approvals/${id}/decisions`,
      { revision, digest, ...decision },
      id,
    );
    if (status !== 201)
      return this.grievances.push(`The decision on ${task.title} was refused: ${body.code}`);
    task.approvals.push({ id, digest: body.digest, values: (edited || request.action).values });
    task.commandIds.push(body.execution.commandId);
    return true;
  }

  /** A member with no grant keeps looking for the others' work. Returns how often they looked. */
  async pry(token) {
    const look = (path) => this.ask("GET", path, undefined, { authorization: `Bearer ${token}` });
    let looks = 0;
    for (; this.present; looks++, await sleep(500)) {
      const list = this.random.pick([
        "/tasks",
        "/approvals",
        "/inbox?view=all",
        "/agents",
        "/notifications",
        "/calls",
      ]);
      if ((await look(list)).body.items?.length !== 0) this.grievances.push(`An outsider saw into ${list}`);
      const id = this.random.pick([...this.tasks.keys()]);
      if (id && (await look(`/tasks/${id}`)).status !== 404)
        this.grievances.push(`An outsider found the task ${id}`);
    }
    return looks;
  }
}

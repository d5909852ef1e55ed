import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { extensionPause, REFUND_FORM } from "../support/pauses";
import { ScriptedAgent } from "../support/scripted-agent";
import { artifact, says } from "../support/wire";
import { randomFor } from "./random";

const CHUNK_MS = 300;
/** Of messages, the share whose connection is cut before the agent has them, and again the share cut just after. */
const CUT_SENDS = 0.02;

const PAUSES = {
  Approve: (number) =>
    extensionPause(
      { action: { kind: "send_data", form: REFUND_FORM, values: { amount: number } } },
      randomUUID(),
    ).message,
  Ask: () => says(randomUUID(), "Which region?"),
};

/**
 * The witness. It notes every message that reaches it, removes no repeats, and works on whether or not anyone
 * listens. A first message is "KIND NUMBER": `Approve` and `Ask` pause halfway, and `Linger` runs until told to end.
 */
export class CountingAgent extends ScriptedAgent {
  received = [];
  /** By first message. */
  jobs = new Map();
  cutting = false;
  lingering = true;
  cuts = 0;
  #byId = new Map();

  constructor({ seed, leaseSeconds }) {
    super();
    this.longChunks = (2000 * leaseSeconds) / CHUNK_MS;
    this.random = randomFor(seed, "agent");
    this.on = {
      send: (call) => this.#receive(call),
      get: (call) => call.answer(snapshotOf(this.#byId.get(call.params.id))),
      subscribe: (call) => this.#listen(call, this.#byId.get(call.params.id)),
      list: (call) => {
        const { pageSize, pageToken } = call.params;
        const end = pageToken ? Number(pageToken) : this.#byId.size;
        const start = Math.max(0, end - pageSize);
        const tasks = [...this.#byId.values()].slice(start, end).reverse().map(snapshotOf);
        call.answer({ tasks, nextPageToken: start > 0 ? String(start) : "" });
      },
    };
  }

  cutStreams(share) {
    for (const { listeners } of this.#byId.values())
      for (const call of listeners) if (this.random() < share) this.#cut(call);
  }

  #cut(call) {
    this.cuts++;
    call.drop();
  }

  #receive(call) {
    const luck = this.cutting ? this.random() : 1;
    if (luck < CUT_SENDS) return this.#cut(call);
    const { message } = call;
    const job = this.#byId.get(message.taskId) ?? this.#open(message.parts[0].text);
    this.received.push({ job, message });
    job.history.push(message);
    job.status = { state: "TASK_STATE_WORKING" };
    if (luck < 2 * CUT_SENDS) this.#cut(call);
    else this.#listen(call, job);
    void this.#work(job);
  }

  #open(title) {
    const job = { id: randomUUID(), title, history: [], text: "", chunks: 0, listeners: new Set() };
    this.#byId.set(job.id, job);
    this.jobs.set(title, job);
    return job;
  }

  #listen(call, job) {
    call.stream({ task: snapshotOf(job) });
    if (job.status.state !== "TASK_STATE_WORKING") return call.end();
    job.listeners.add(call);
    call.response.once("close", () => job.listeners.delete(call));
  }

  async #work(job) {
    const [kind, number] = job.title.split(" ");
    const ids = { taskId: job.id, contextId: job.id };
    // One task in ten streams for long enough to outlive a frozen worker's lease.
    const length = number % 10 === 0 ? this.longChunks : 4;
    for (let count = 0; kind === "Linger" ? this.lingering : count < length; count++) {
      await sleep(CHUNK_MS);
      const text = `${++job.chunks} `;
      const artifactUpdate = { ...ids, artifact: artifact(text), append: job.chunks > 1 };
      job.text += text;
      for (const call of job.listeners) call.stream({ artifactUpdate });
    }
    const message = job.history.length === 1 ? PAUSES[kind]?.(Number(number)) : undefined;
    job.status = { state: message ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_COMPLETED", message };
    for (const call of job.listeners) call.stream({ statusUpdate: { ...ids, status: job.status } }).end();
    job.listeners.clear();
  }
}

function snapshotOf({ id, status, history, text }) {
  return { id, contextId: id, status, history, artifacts: text ? [artifact(text)] : [] };
}

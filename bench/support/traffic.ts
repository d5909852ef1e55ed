import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { chunkText } from "./flood";
import { inParallel } from "./measure";
import { startTasks } from "./tasks";

/** A task ends after this many events, and another is started. */
const EVENTS_PER_TASK = 300;
/** One in so many ends with a question. */
const ASKING = 4;

/** Starts a task as that person. */
export async function startAs(person, agents) {
  const [job] = await startTasks(person, agents, person.agents, 1);
  return Object.assign(job, { person });
}

export function ask(job) {
  job.question = `Is ${job.id} right?`;
  job.askedAt = performance.now();
  job.enter("INPUT_REQUIRED", {
    messageId: randomUUID(),
    role: "ROLE_AGENT",
    parts: [{ text: job.question }],
  });
}

/** A working day in an organization: people's tasks stream side by side, end or ask, and are followed by new ones. */
export class Traffic {
  /** Oldest first. */
  running = [];
  ended = [];
  #flowing = true;
  #started = 0;

  constructor(agents, starters) {
    Object.assign(this, { agents, starters });
  }

  /** Each begins some way into its text. */
  async prepare(streams) {
    await inParallel(streams, 4, () => this.#start());
    for (const job of this.running) job.say(Array.from({ length: 100 }, (_, at) => chunkText(at)).join(""));
  }

  /** Goes on until `stop`, by the clock and however Taskbay keeps up. */
  async flow(rate) {
    const [began, starts] = [performance.now(), []];
    let written = 0;
    while (this.#flowing) {
      while (written < (rate * (performance.now() - began)) / 1000 && this.running.length > 0) {
        const job = this.running[++written % this.running.length];
        if (written % EVENTS_PER_TASK > 0) job.say(chunkText(job.chunks));
        else starts.push(this.#replaceOldest().catch((error) => error));
      }
      await sleep(5);
    }
    for (const failure of await Promise.all(starts)) assert.ifError(failure);
  }

  stop() {
    this.#flowing = false;
  }

  #replaceOldest() {
    const job = this.running.shift();
    if (this.ended.push(job) % ASKING === 1) ask(job);
    else job.enter("COMPLETED");
    return this.#start();
  }

  async #start() {
    this.running.push(await startAs(this.starters[this.#started++ % this.starters.length], this.agents));
  }
}

import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { millisecondsFor } from "./measure";
import { checkWhole, startTasks } from "./tasks";

/** About what a language model streams at a time. No two are alike, so a swap would show in the text. */
export const chunkText = (at) => `Sentence ${at} of the report goes on. `;

/**
 * Starts some tasks, whose agent then writes one chunk to each stream in turn, as fast as Taskbay takes them, and
 * ends. Gives the jobs, and the time from the first chunk until none of the tasks is open.
 */
export async function flood({ store, taskbay, agents, agentIds }, streams, chunksEach) {
  const jobs = await startTasks(taskbay, agents, agentIds, streams);
  // Asking takes the processor too, so it is done in the cheapest way that the database allows, and ever more rarely.
  const anyOpen = async () =>
    store.pool
      ? (await store.pool.query("select from tasks where terminal_at is null limit 1")).rowCount > 0
      : (await taskbay.api("GET", "/tasks?status=open&limit=1")).items.length > 0;
  const ms = await millisecondsFor(async () => {
    const began = performance.now();
    for (let at = 0; at < chunksEach; at++) {
      for (const job of jobs) if (!job.say(chunkText(at))) await once(job.stream, "drain");
      await nextTurn();
    }
    for (const job of jobs) job.enter("COMPLETED");
    while (await anyOpen()) {
      assert(performance.now() - began < 300_000, "The tasks did not finish.");
      await sleep((performance.now() - began) / 50);
    }
  });
  await checkWhole(taskbay, jobs, 1);
  return { jobs, ms };
}

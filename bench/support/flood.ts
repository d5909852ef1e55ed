import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { millisecondsFor } from "./measure";
import { checkWhole, startTasks } from "./tasks";

/** About what a language model streams at a time. No two are alike, so a swap would show in the text. */
export const chunkText = (at) => `Sentence ${at} of the report goes on. `;

/**
 * Starts some tasks, whose agent then writes one chunk to each stream in turn, as fast as Taskbay takes them, and
 * ends. Gives the jobs, and the time from the first chunk until Taskbay lists none of them as open.
 */
export async function flood({ taskbay, agents, agentIds }, streams, chunksEach) {
  const jobs = await startTasks(taskbay, agents, agentIds, streams);
  const ms = await millisecondsFor(async () => {
    for (let at = 0; at < chunksEach; at++) {
      for (const job of jobs) if (!job.say(chunkText(at))) await once(job.stream, "drain");
      await nextTurn();
    }
    for (const job of jobs) job.enter("COMPLETED");
    const began = performance.now();
    // Ever more rarely, since asking takes the processor too.
    while ((await taskbay.api("GET", "/tasks?status=open&limit=1")).items.length > 0) {
      assert(performance.now() - began < 300_000, "The tasks did not finish.");
      await sleep((performance.now() - began) / 30);
    }
  });
  await checkWhole(taskbay, jobs, 1);
  return { jobs, ms };
}

import { expect, test } from "vitest";
import { openWithAgents, QUESTION } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { ingest } from "../ledger/ingest";
import { crowdMs } from "./pace";

// A tenth of this is for each kind of wait: a poll every five seconds.
const bay = openWithAgents({ worker: false, settings: { A2A_POLLS_PER_SECOND: "2" } });

test("tasks that wait in the same way share one budget, whichever agent they wait at", async () => {
  for (const state of ["INPUT_REQUIRED", "INPUT_REQUIRED", "AUTH_REQUIRED", "WORKING", "COMPLETED"]) {
    const task = await bay.start(await bay.connect());
    await ingest(await task.observation({ task: remote(state, { message: QUESTION }) }));
  }
  const states = ["TASK_STATE_INPUT_REQUIRED", "TASK_STATE_AUTH_REQUIRED", "TASK_STATE_WORKING"];
  expect(await Promise.all(states.map(crowdMs))).toEqual([10_000, 5000, 0]);
});

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { askQuestions, watchIdle } from "../support/idle";
import { startRig } from "../support/rig";

/** About the fewest that are polled as often, all together, as any larger number. */
const COUNT = 40;
/** Nobody else can look into PGlite, so its tasks have to wait until their polls are five minutes apart. */
const AGEING_MS = 12 * 60_000;

/** The same on PGlite, with no target. A smoke run leaves it to `idle`. */
export async function run(stage) {
  if (stage.smoke) return [];
  const rig = await startRig(stage, "pglite", 20);
  await askQuestions(rig, COUNT);
  await sleep(AGEING_MS);
  const figures = await watchIdle(stage, rig, { web: rig.taskbay.web.pid }, 120_000);
  assert.equal((await rig.taskbay.api("GET", "/inbox/counts"))["needs-you"], COUNT);
  return figures;
}

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { newPage, openLive, startBrowser, watchPaints } from "../support/browser";
import { chunkText } from "../support/flood";
import { inParallel, interleave, percentile } from "../support/measure";
import { startRig } from "../support/rig";
import { checkWhole, startTasks } from "../support/tasks";

const TIMELINE = "[aria-label=Timeline]";
const ITEMS = "[aria-label=Items]";
/** As many rows as the window shows, so that each change is on the screen. */
const ROWS_IN_SIGHT = 10;

/** Uneven, so that events meet every phase of a refresh. */
const pause = (meanMs) => sleep(2 * meanMs * Math.random());

/** From an agent writing an event until Chromium has painted it. */
export async function run(stage) {
  const browser = await startBrowser(stage);
  const figures = [];
  for (const database of stage.size(["postgres", "pglite"], ["postgres"])) {
    const rig = await startRig(stage, database);
    for (const job of await start(rig, stage.size(50, 1))) job.enter("COMPLETED");
    // With no graphics card, a spinner would have the processor draw sixty frames a second.
    const [task, inbox] = await inParallel(2, 1, () => newPage(browser, { reducedMotion: "reduce" }));
    const got = await interleave(stage, {
      "A chunk on the task's page": () => chunkDelays(rig, task, stage.size(100, 3)),
      "A question in the inbox": () => questionDelays(rig, inbox, stage.size(20, 1)),
    });
    for (const [name, rounds] of Object.entries(got)) {
      const what = `${name}, ${database === "pglite" ? "PGlite" : "PostgreSQL"}`;
      const percentiles = (share) => rounds.map((delays) => percentile(delays, share));
      const target = database === "postgres" ? { atMost: 250 } : {};
      figures.push(
        { what: `${what}: median`, samples: percentiles(0.5), unit: "ms" },
        { what: `${what}: p95`, samples: percentiles(0.95), unit: "ms", ...target },
      );
    }
  }
  return figures;
}

const start = ({ taskbay, agents, agentIds }, count) => startTasks(taskbay, agents, agentIds, count);

/** Twenty chunks a second, which do not wait for each other. Every one of them is timed. */
async function chunkDelays(rig, page, count) {
  const [job] = await start(rig, 1);
  await openLive(page, `${rig.taskbay.web.url}/tasks/${job.taskId}`);
  const paintOf = await watchPaints(page, TIMELINE, /Sentence \d+ of/g);
  job.say(chunkText(count));
  await paintOf(`Sentence ${count} of`);

  const written = await inParallel(count, 1, async (at) => {
    await pause(50);
    const now = Date.now();
    job.say(chunkText(at) + (at % 8 === 7 ? "\n\n" : ""));
    return now;
  });
  await paintOf(`Sentence ${count - 1} of`);
  const delays = await inParallel(count, 1, async (at) => (await paintOf(`Sentence ${at} of`)) - written[at]);

  const paragraphs = await page.locator(`${TIMELINE} [aria-label=Result] p`).allTextContents();
  assert.equal(paragraphs.join(" "), job.text.replace(/\s+/g, " ").trim());
  job.enter("COMPLETED");
  await page.getByRole("link", { name: "Download Result" }).waitFor();
  await page.goto("about:blank");
  await checkWhole(rig.taskbay, [job], 1);
  return delays;
}

/** A full list beside an open item. One working task after another stops to ask, and its row shows the question. */
async function questionDelays(rig, page, count) {
  await openLive(page, `${rig.taskbay.web.url}/inbox?view=all`);
  await page.waitForURL(/task=/);
  const paintOf = await watchPaints(page, ITEMS, /Is [\w-]+ right\?/g);
  const delays = [];
  while (delays.length < count) {
    const jobs = await start(rig, Math.min(ROWS_IN_SIGHT, count - delays.length));
    for (const { taskId } of jobs) await page.locator(`${ITEMS} [href*="${taskId}"]`).waitFor();
    for (const job of jobs) {
      await pause(200);
      const [text, written] = [`Is ${job.id} right?`, Date.now()];
      job.enter("INPUT_REQUIRED", { messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });
      delays.push((await paintOf(text)) - written);
    }
  }
  await page.goto("about:blank");
  return delays;
}

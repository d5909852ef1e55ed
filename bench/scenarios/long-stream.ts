import assert from "node:assert/strict";
import { runTaskbay } from "../../e2e/support/command";
import { flood } from "../support/flood";
import { interleave, ratios } from "../support/measure";
import { quiet } from "../support/quiet";
import { startRig } from "../support/rig";
import { checkWhole } from "../support/tasks";

/** Ten times the chunks should take about ten times as long, to ingest and to rebuild. */
export async function run(stage) {
  const figures = [];
  for (const [database, name] of stage.size(
    [
      ["postgres", "PostgreSQL"],
      ["pglite", "PGlite"],
    ],
    [["postgres", "PostgreSQL"]],
  )) {
    const rig = await startRig(stage, database);
    const lengths = stage.size({ short: 2000, long: 20_000 }, { short: 2, long: 20 });
    const jobs = {};
    const forEachLength = (measure) =>
      interleave(stage, { short: () => measure("short"), long: () => measure("long") });

    const ingested = await forEachLength(async (length) => {
      const {
        jobs: [job],
        ms,
      } = await flood(rig, 1, lengths[length]);
      jobs[length] = job;
      if (!stage.smoke) await quiet(rig.store);
      return ms;
    });

    // On PGlite a command cannot run beside the server.
    if (database === "pglite") await rig.taskbay.web.stop();
    const rebuilt = await forEachLength((length) => rebuild(rig.store, jobs[length]));
    await checkWhole(
      database === "pglite" ? await stage.taskbay(rig.store) : rig.taskbay,
      Object.values(jobs),
      1,
    );

    for (const [work, { short, long }] of Object.entries({ ingest: ingested, rebuild: rebuilt })) {
      figures.push(
        { what: `${name}: ${work} ${lengths.short} chunks`, samples: short, unit: "ms" },
        { what: `${name}: ${work} ${lengths.long} chunks`, samples: long, unit: "ms" },
        { what: `${name}: ${work}, long against short`, samples: ratios(long, short), unit: "x", atMost: 12 },
      );
    }
  }
  return figures;
}

/** The time that the command logs, since starting it takes longer than a short rebuild and would flatter the ratio. */
async function rebuild({ settings }, { taskId, chunks }) {
  const { status, stderr } = await runTaskbay(["projections", "rebuild", "--task", taskId], {
    ...settings,
    A2A_LOG_LEVEL: "debug",
  });
  assert.equal(status, 0, stderr);
  const { events, ms } = JSON.parse(stderr.split("\n").find((line) => line.includes("task rebuilt")));
  assert(events > chunks);
  return ms;
}

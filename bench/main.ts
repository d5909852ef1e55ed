import { parseArgs } from "node:util";
import { NODE_FLAGS } from "../e2e/support/node-flags.mjs";
import { inParallel } from "./support/measure";
import { describeMachine, printFigures } from "./support/report";
import { Stage } from "./support/stage";

/** A failed check ends the run; a missed target is only reported. docs/reference/performance.md has the methods. */

const SCENARIOS = {
  ingest: () => import("./scenarios/ingest"),
  "long-stream": () => import("./scenarios/long-stream"),
  dispatch: () => import("./scenarios/dispatch"),
  streams: () => import("./scenarios/streams"),
  lists: () => import("./scenarios/lists"),
  "lists-pglite": () => import("./scenarios/lists-pglite"),
  paint: () => import("./scenarios/paint"),
  tabs: () => import("./scenarios/tabs"),
  approval: () => import("./scenarios/approval"),
  idle: () => import("./scenarios/idle"),
  "idle-pglite": () => import("./scenarios/idle-pglite"),
};

const USAGE = `Usage: npm run bench -- [SCENARIO…] [--rounds N] [--smoke]
Scenarios: ${Object.keys(SCENARIOS).join(", ")}`;

function readArguments() {
  const options = { rounds: { type: "string" }, smoke: { type: "boolean", default: false } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const names = positionals.map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !Object.hasOwn(SCENARIOS, name));
  if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".`);
  const rounds = (values.rounds ?? (values.smoke ? "1" : "5")).trim();
  if (!/^[1-9]\d?$/.test(rounds)) throw new Error("--rounds must be a whole number from 1 to 99.");
  return {
    names: names.length > 0 ? names : Object.keys(SCENARIOS),
    rounds: Number(rounds),
    smoke: values.smoke,
  };
}

let plan;
try {
  plan = readArguments();
} catch (error) {
  console.error(`${error.message}\n${USAGE}`);
  process.exit(1);
}

// The flags that shorten a test would slow PGlite down.
if (!plan.smoke) NODE_FLAGS.length = 0;

// A smoke run's times mean nothing, so its scenarios may share the machine.
await inParallel(plan.names.length, plan.smoke ? 2 : 1, async (at) => {
  if (process.exitCode) return;
  const name = plan.names[at];
  const { run } = await SCENARIOS[name]();
  const stage = await Stage.open(plan);
  if (at === 0) console.log(await describeMachine(stage));
  const began = performance.now();
  try {
    const figures = await stage.play(run);
    printFigures(`${name} (${Math.round((performance.now() - began) / 1000)} s)`, figures, plan);
  } catch (error) {
    console.error(`\n### ${name} failed\n\n`, error);
    process.exitCode = 1;
  }
});

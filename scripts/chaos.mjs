// `npm run chaos -- [--seed N] [--tasks N]`: the full chaos run.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";

const env = { ...process.env, CHAOS: "full" };
try {
  const { values } = parseArgs({ options: { seed: { type: "string" }, tasks: { type: "string" } } });
  for (const [name, typed] of Object.entries(values)) {
    if (!/^\d+$/.test(typed.trim())) throw new Error(`--${name} must be a whole number, in digits.`);
    env[`CHAOS_${name.toUpperCase()}`] = typed.trim();
  }
} catch (error) {
  console.error(`${error.message}\nUsage: npm run chaos -- [--seed N] [--tasks N]`);
  process.exit(1);
}
process.exit(spawnSync("npx", ["vitest", "run", "--project=chaos"], { stdio: "inherit", env }).status ?? 1);

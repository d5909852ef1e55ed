// `npm run chaos -- [--seed N] [--tasks N] [--without-lease-check]`: the full chaos run.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";

const env = { ...process.env, CHAOS: "full" };
try {
  const options = {
    seed: { type: "string" },
    tasks: { type: "string" },
    "without-lease-check": { type: "boolean" },
  };
  const { "without-lease-check": broken, ...numbers } = parseArgs({ options }).values;
  if (broken) env.CHAOS_WITHOUT_LEASE_CHECK = "1";
  for (const [name, typed] of Object.entries(numbers)) {
    if (!/^\d+$/.test(typed.trim())) throw new Error(`--${name} must be a whole number, in digits.`);
    env[`CHAOS_${name.toUpperCase()}`] = typed.trim();
  }
} catch (error) {
  console.error(`${error.message}\nUsage: npm run chaos -- [--seed N] [--tasks N] [--without-lease-check]`);
  process.exit(1);
}
process.exit(spawnSync("npx", ["vitest", "run", "--project=chaos"], { stdio: "inherit", env }).status ?? 1);

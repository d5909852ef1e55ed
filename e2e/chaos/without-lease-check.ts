import { readFile } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

const ROOT = path.resolve(import.meta.dirname, "../..");

/** The two places where a write checks its lease, and the one where a worker that was frozen assumes the worst. */
const CUTS = {
  "lib/platform/leases.ts": ["and lease_owner = ${owner} and ${provided}", "and ${provided}"],
  "lib/tasks/ledger/append.ts": ["(!lease || lease.owner === head.leaseOwner)", "true"],
  "lib/platform/worker.ts": ["stoodStillMs > Math.max(FROZEN_MS, config.leaseMs)", "false"],
};

/** Builds the command with a fault in it, to show that the run notices. Returns its path. */
export async function buildWithoutLeaseCheck() {
  const outdir = path.join(ROOT, "node_modules", ".cache", "without-lease-check");
  const cut = async ({ path: file }) => {
    const [check, instead] = CUTS[path.relative(ROOT, file)] ?? [];
    if (!check) return;
    const source = await readFile(file, "utf8");
    if (!source.includes(check)) throw new Error(`${file} no longer has the check that is to be taken out.`);
    return { contents: source.replace(check, instead), loader: "ts" };
  };
  await build({
    entryPoints: [path.join(ROOT, "cli", "main.ts")],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [{ name: "cut", setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, cut) }],
  });
  return path.join(outdir, "main.mjs");
}

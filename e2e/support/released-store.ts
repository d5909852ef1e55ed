import { readFileSync } from "node:fs";
import path from "node:path";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";

/** The backup that release 0.1.0 wrote, and ways to open a store with its key. */

const RELEASED = path.resolve(import.meta.dirname, "../released/stores/0.1.0");
export const FIXTURE = path.join(RELEASED, "backup.tar.gz");
export const { vaultKey } = JSON.parse(readFileSync(path.join(RELEASED, "known.json"), "utf8"));

export const configOf = (settings) =>
  readConfig({ A2A_VAULT_KEYS: vaultKey, A2A_LOG_LEVEL: "warn", ...settings });

export async function opened(config, work) {
  const taskbay = await openTaskbay(config);
  return work(taskbay).finally(taskbay.close);
}

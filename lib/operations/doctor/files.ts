import { constants, existsSync } from "node:fs";
import { access, stat, statfs } from "node:fs/promises";
import path from "node:path";
import { systemCodeOf } from "@/lib/platform/errors";
import { keyRing, secretsFile } from "@/lib/platform/key-ring";
import { MiB } from "@/lib/platform/limits";
import { runtime } from "@/lib/platform/runtime";
import { failure, ok, safeMessageOf, type CheckResult, warning } from "./finding";

const GiB = 1024 * MiB;

/** The directory itself, or the one in which Taskbay would create it. */
function nearestExisting(directory: string): string {
  return existsSync(directory) ? directory : nearestExisting(path.dirname(directory));
}

export async function checkDirectory(directory: string, setting: string): Promise<CheckResult> {
  const existing = nearestExisting(directory);
  const choose = `or name another directory with ${setting}.`;
  if (!(await stat(existing)).isDirectory())
    return failure(`${existing} is a file, not a directory.`, `Move it away, ${choose}`);
  try {
    await access(existing, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch (error) {
    return failure(
      `This user cannot write to ${existing} (${String(systemCodeOf(error))}).`,
      `Give it to the user who runs Taskbay, ${choose}`,
    );
  }
  return ok(existing === directory ? `${directory} is writable.` : `${directory} can be created.`);
}

export async function checkDisk(directory: string): Promise<CheckResult> {
  const { bavail, bsize } = await statfs(nearestExisting(directory));
  return judgeSpace(directory, bavail * bsize);
}

export function judgeSpace(directory: string, bytes: number): CheckResult {
  const amount = bytes < GiB ? `${Math.floor(bytes / MiB)} MiB` : `${(bytes / GiB).toFixed(1)} GiB`;
  const free = `The disk of ${directory} has ${amount} free.`;
  if (bytes >= GiB) return ok(free);
  return (bytes < 100 * MiB ? failure : warning)(free, "Make room, or move the directory to a larger disk.");
}

export async function checkSecretsFile(): Promise<CheckResult> {
  const file = secretsFile();
  const generated = runtime().config.vaultKeys.length === 0;
  if (!existsSync(file))
    return ok(generated ? `The first start generates ${file}.` : "The keys come from A2A_VAULT_KEYS.");
  try {
    await keyRing();
  } catch (error) {
    return failure(
      `${safeMessageOf(error)}.`,
      "Restore it from a backup, and let the user who runs Taskbay read it.",
    );
  }
  const mode = (await stat(file)).mode & 0o777;
  if ((mode & 0o077) !== 0 && process.platform !== "win32")
    return failure(
      `${file} is open to other users (mode ${mode.toString(8)}).`,
      `Run \`chmod 600 ${file}\`.`,
    );
  return ok(`Only its owner can read ${file}.`);
}

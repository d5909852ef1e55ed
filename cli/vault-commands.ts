import type { Command } from "commander";
import { isSigningKeyLost } from "@/lib/audit";
import { rotateKeys, type Rotation } from "@/lib/operations/rotate-keys";
import type { Config } from "@/lib/platform/config";
import { howToRestoreKeys, secretsFile } from "@/lib/platform/key-ring";
import { command, reportFailure, withTaskbay } from "./command";

export function addVaultCommands(program: Command): void {
  const vault = program.command("vault").description("the keys that encrypt stored secrets");
  command(
    vault,
    "rotate",
    "encrypt every stored secret again, with the first of A2A_VAULT_KEYS or a newly generated key",
    rotate,
  );
}

function rotate(config: Config): Promise<void> {
  return withTaskbay(config, async () => {
    const rotation = await rotateKeys();
    const { keyId, secrets, left } = rotation;
    const generated = config.vaultKeys.length === 0;
    if (generated) console.log(`Made a new key in ${secretsFile()}. Back that file up again.`);
    console.log(`Encrypted again under the key ${keyId}: ${secrets}. Left under other keys: ${left.length}.`);
    if (left.length > 0) await reportUnrotated(rotation);
    else console.log(adviceOnOldKeys(rotation, generated));
  });
}

async function reportUnrotated({ left, oldKeyIds }: Rotation): Promise<void> {
  for (const { table, id, keyId } of left) {
    const why = oldKeyIds.includes(keyId)
      ? "The secret is damaged, or a running process still encrypts with that key."
      : `Taskbay does not have that key: put it back${table === "service_keys" ? "" : ", or enter the secret again"}.`;
    console.error(`${table} ${id ?? "row"} is under the key ${keyId}. ${why}`);
  }
  await warnOfLostSigningKey();
  reportFailure("Do not remove any key yet. Fix the problems above, and run this again.");
}

function adviceOnOldKeys({ oldKeyIds }: Rotation, generated: boolean): string {
  if (oldKeyIds.length === 0)
    return "There is no other key. To change it, put a new key first in A2A_VAULT_KEYS and run this again.";
  const drop = generated
    ? `You can remove every key but the first from ${secretsFile()}.`
    : "You can remove every key but the first from A2A_VAULT_KEYS, once every process has run with that key first for ten minutes.";
  return `${drop} Keep a copy of the old keys for as long as you keep older backups.`;
}

export async function warnOfLostSigningKey(): Promise<void> {
  if (!(await isSigningKeyLost())) return;
  console.error(
    `The vault's keys do not open the key that signs the audit trail, so nothing is signed. ${howToRestoreKeys()} ` +
      "If the vault key that encrypted it is gone for good, run `taskbay audit replace-key`.",
  );
}

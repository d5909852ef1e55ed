import type { Command } from "commander";
import { diagnose, type Finding } from "@/lib/operations/doctor";
import { log } from "@/lib/platform/log";
import { dataDirOption } from "./options";

const MARKS = { ok: "ok", skipped: "skip", warning: "WARN", failure: "FAIL" };

/** Not through `command`, which stops at the first bad setting: here that is a finding. */
export function addDoctorCommands(program: Command): void {
  program
    .command("doctor")
    .description("name what is misconfigured and how to fix it; exit with 1 on a failure")
    .addOption(dataDirOption())
    .option("--json", "print the findings as JSON")
    .action(doctor);
}

async function doctor({ dataDir, json }: { dataDir?: string; json?: boolean }): Promise<void> {
  log.level = "silent";
  const findings: Finding[] = [];
  for await (const finding of diagnose(process.env, { dataDir })) {
    findings.push(finding);
    if (!json) console.log(describe(finding));
  }
  const count = (wanted: Finding["status"]): number =>
    findings.filter(({ status }) => status === wanted).length;
  const ok = count("failure") === 0;
  console.log(
    json
      ? JSON.stringify({ ok, findings })
      : `\nFailures: ${count("failure")}. Warnings: ${count("warning")}.`,
  );
  if (!ok) process.exitCode = 1;
}

function describe({ status, check, message, fix }: Finding): string {
  const start = `${MARKS[status].padEnd(6)}${check.padEnd(19)}`;
  return `${start}${message}${fix ? `\n${" ".repeat(start.length)}Fix: ${fix}` : ""}`;
}

import { homedir, userInfo } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { field } from "../field.js";
import type { HookEvent } from "../hook-event.js";
import { recentLines, textIn } from "../transcript.js";
import { reasonsCodexSkips, trustInCodex } from "./codex-trust.js";
import type { CodingAgent } from "./coding-agent.js";

/** Codex gives a hook a command's output but not its exit code, which it writes to the transcript at about that time. */
async function exitCodeOf(event: HookEvent): Promise<number | null> {
  for (let attempt = 0; event.transcript && attempt < 10; attempt++) {
    for (const line of recentLines(event.transcript)) {
      const item = field(line, "payload", "item");
      const exitCode = field(item, "exit_code");
      if (field(item, "id") === event.toolUseId && typeof exitCode === "number") return exitCode;
    }
    await sleep(100);
  }
  return null;
}

export const codex: CodingAgent = {
  name: "codex",
  title: "Codex",
  beforeEvent: "PreToolUse",
  afterEvents: ["PostToolUse"],
  shellTool: "Bash",

  configFolder: () => path.resolve(process.env.CODEX_HOME || path.join(homedir(), ".codex")),
  hookFiles: ["hooks.json"],
  allowsComments: false,
  entryFields: (when, timeout) =>
    when === "before" ? { timeout, onFailure: "block", statusMessage: "Asking Taskbay" } : { timeout },
  hookShell: () => userInfo().shell?.match(/^.*\/(ba|z)?sh$/)?.[0] ?? "bash",
  trust: trustInCodex,
  reasonsToSkip: reasonsCodexSkips,

  editFields(tool, args) {
    if (["Bash", "apply_patch"].includes(tool) && Object.keys(args).join() !== "command")
      throw new Error('Codex can apply an edit only to the argument "command".');
    // Codex takes an edit only with "allow", and still applies its own sandbox.
    return { permissionDecision: "allow", updatedInput: args };
  },
  async resultOf(event) {
    const output = event.fields.tool_response;
    if (event.tool !== "Bash") return { ok: field(output, "isError") !== true, output };
    const exitCode = await exitCodeOf(event);
    return exitCode === null ? null : { ok: exitCode === 0, output: { exitCode, output } };
  },
  promptIn({ payload }, { fields }) {
    const isPrompt =
      field(payload, "item", "type") === "UserMessage" && field(payload, "turn_id") === fields.turn_id;
    return isPrompt ? textIn(field(payload, "item", "content")) : "";
  },
};

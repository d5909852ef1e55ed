import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { field } from "../field.js";
import { readSettings } from "../settings-file.js";
import { textIn } from "../transcript.js";
import type { CodingAgent } from "./coding-agent.js";

const MANAGED =
  process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

function managedFiles(): string[] {
  const folder = path.join(MANAGED, "managed-settings.d");
  const dropIns = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return [path.join(MANAGED, "managed-settings.json"), ...dropIns.map((name) => path.join(folder, name))];
}

function filesThatSet(setting: string, files: string[]): string[] {
  return files
    .filter((file) => readSettings(file, claudeCode)[setting] === true)
    .map((file) => `${file} sets ${setting}.`);
}

export const claudeCode: CodingAgent = {
  name: "claude-code",
  title: "Claude Code",
  beforeEvent: "PreToolUse",
  afterEvents: ["PostToolUse", "PostToolUseFailure"],
  shellTool: "Bash",

  configFolder: () => path.resolve(process.env.CLAUDE_CONFIG_DIR || path.join(homedir(), ".claude")),
  hookFiles: ["settings.json"],
  allowsComments: false,
  entryFields: (when, timeout) =>
    when === "before" ? { timeout, onFailure: "block", statusMessage: "Asking Taskbay" } : { timeout },
  hookShell: () => "/bin/sh",
  async reasonsToSkip() {
    const own = [
      path.join(claudeCode.configFolder(), "settings.json"),
      path.resolve(".claude/settings.json"),
      path.resolve(".claude/settings.local.json"),
    ];
    return [
      ...filesThatSet("disableAllHooks", [...new Set(own), ...managedFiles()]),
      ...filesThatSet("allowManagedHooksOnly", managedFiles()),
    ];
  },

  // With `permissionDecision: "allow"`, Claude Code would skip its own permission check.
  editFields: (_tool, args) => ({ updatedInput: args }),
  async resultOf({ name, fields }) {
    if (name === "PostToolUseFailure") return { ok: false, output: fields.error };
    return { ok: field(fields, "tool_response", "interrupted") !== true, output: fields.tool_response };
  },
  promptIn(line, { fields }) {
    // The transcript is written late, so its last prompt may be that of an earlier turn.
    const isPrompt = line.type === "user" && line.promptId === fields.prompt_id;
    return isPrompt && !line.isMeta && !line.isCompactSummary
      ? textIn(field(line, "message", "content"))
      : "";
  },
};

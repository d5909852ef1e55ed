import { homedir } from "node:os";
import path from "node:path";
import { field, itemsOf } from "../field.js";
import { readSettings } from "../settings-file.js";
import { textIn } from "../transcript.js";
import type { CodingAgent } from "./coding-agent.js";

const SYSTEM = process.platform === "darwin" ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";
const ENTRY_NAMES = { before: "taskbay-ask", after: "taskbay-report" };

/** Gemini CLI tells of a command that failed only in its text for the model: at the start, or in the closing lines. */
const CANCELLED = /^(<untrusted_context>\n)?Command was (automatically )?cancelled/;
const FAILED =
  /\n(Exit Code|Signal): \w+(\n(Background PIDs|Process Group PGID): .*)*(\n<\/untrusted_context>)?(\n\n\[System\].*)?$/;

export const geminiCli: CodingAgent = {
  name: "gemini-cli",
  title: "Gemini CLI",
  beforeEvent: "BeforeTool",
  afterEvents: ["AfterTool"],
  shellTool: "run_shell_command",

  configFolder: () => path.resolve(process.env.GEMINI_CLI_HOME || homedir(), ".gemini"),
  // In a folder that it does not trust, Gemini CLI skips the hooks in the user's settings too, but runs an extension's.
  // With `--extensions` it is the other way round. It runs two equal entries once.
  hookFiles: ["settings.json", "extensions/taskbay/hooks/hooks.json"],
  extraFiles: { "extensions/taskbay/gemini-extension.json": { name: "taskbay", version: "1.0.0" } },
  allowsComments: true,
  entryFields: (when, timeoutSeconds) => ({ name: ENTRY_NAMES[when], timeout: timeoutSeconds * 1000 }),
  hookShell: () => "bash",
  async reasonsToSkip() {
    const system = process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || path.join(SYSTEM, "settings.json");
    // A later file overrides an earlier one.
    const layers = [
      process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || path.join(path.dirname(system), "system-defaults.json"),
      path.join(geminiCli.configFolder(), "settings.json"),
      path.resolve(".gemini/settings.json"),
      system,
    ].map((file) => ({ file, config: readSettings(file, geminiCli).hooksConfig }));
    const deciding = layers.findLast(({ config }) => field(config, "enabled") !== undefined);
    return [
      ...(deciding && !field(deciding.config, "enabled")
        ? [`${deciding.file} turns off hooksConfig.enabled.`]
        : []),
      ...layers.flatMap(({ file, config }) =>
        Object.values(ENTRY_NAMES)
          .filter((name) => itemsOf(field(config, "disabled")).includes(name))
          .map((name) => `${file} lists ${name} in hooksConfig.disabled.`),
      ),
    ];
  },

  editFields: (_tool, args) => ({ tool_input: args }),
  async resultOf({ tool, fields }) {
    const [output, error] = ["llmContent", "error"].map((name) => field(fields, "tool_response", name));
    const commandFailed =
      tool === geminiCli.shellTool && [CANCELLED, FAILED].some((sign) => sign.test(textIn(output)));
    return { ok: !error && !commandFailed, output };
  },
  promptIn: (line) => (line.type === "user" ? textIn(line.content) : ""),
};

import path from "node:path";
import { claudeEnvironment, startAnthropicModel, startGeminiModel, startOpenAiModel } from "./scripted-model";

const PACKAGES = path.join(import.meta.dirname, "../coding-agents/node_modules");
export const PROGRAMS = path.join(PACKAGES, ".bin");
export const PROMPT = "Tidy up the project";

const CODEX_CONFIG = `# The user's own comment
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
apps = false
daemon_auto_start = false
daemon_updates = false
plugins = false
remote_plugin = false
shell_snapshot = false

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:1/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"
`;

const GEMINI_SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: "gemini-api-key" } },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
};

/**
 * How to take one headless turn with each real coding agent. `files` go in its scratch home and turn off all that
 * would call out. `ownPrompts` are the flags that turn the agent's own permission prompts off or leave them on.
 */
export const CODING_AGENTS = {
  "claude-code": {
    folder: ".claude",
    startModel: startAnthropicModel,
    files: {},
    shellCall: (command, description) => ({ name: "Bash", args: { command, description } }),
    // Packages are installed without their scripts, and this launcher needs none.
    command: () => [
      process.execPath,
      `${PACKAGES}/@anthropic-ai/claude-code/cli-wrapper.cjs`,
      "-p",
      PROMPT,
      "--permission-mode",
      "default",
    ],
    ownPrompts: { off: ["--allowedTools", "Bash"], on: [] },
    env: claudeEnvironment,
  },
  codex: {
    folder: ".codex",
    startModel: startOpenAiModel,
    files: { ".codex/config.toml": CODEX_CONFIG },
    shellCall: (cmd) => ({ name: "exec_command", args: { cmd, login: false } }),
    command: (model) => [
      ...[`${PROGRAMS}/codex`, "exec", "--skip-git-repo-check", PROMPT],
      ...["-c", `model_providers.scripted.base_url="${model.origin}/v1"`],
    ],
    ownPrompts: { off: ["--sandbox", "danger-full-access"] },
    env: () => ({ DUMMY_KEY: "dummy" }),
  },
  "gemini-cli": {
    folder: ".gemini",
    startModel: startGeminiModel,
    files: { ".gemini/settings.json": JSON.stringify(GEMINI_SETTINGS) },
    shellCall: (command, description) => ({ name: "run_shell_command", args: { command, description } }),
    command: () => [`${PROGRAMS}/gemini`, "-p", PROMPT, "--model", "gemini-2.5-flash"],
    ownPrompts: { off: ["--approval-mode", "yolo"] },
    env: (model) => ({
      GOOGLE_GEMINI_BASE_URL: model.origin,
      GEMINI_API_KEY: "dummy",
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    }),
  },
};

import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import type { CodingAgent } from "./coding-agent.js";
import { geminiCli } from "./gemini-cli.js";

const AGENTS = [claudeCode, codex, geminiCli];

export function agentNamed(names: string[]): CodingAgent {
  const typed = names.join(" ").trim().toLowerCase();
  const agent = AGENTS.find(({ name }) => name === typed);
  if (!agent) throw new Error(`Name one coding agent: ${AGENTS.map(({ name }) => name).join(", ")}.`);
  return agent;
}

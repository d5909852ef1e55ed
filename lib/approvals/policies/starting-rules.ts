import { administer } from "@/lib/access";
import { agentForAdministrator } from "@/lib/agents";
import type { Actor } from "@/lib/platform/actor";
import { type Db, db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { invalidInput } from "@/lib/platform/input";
import { writePolicy } from "./manage";
import { policiesOf } from "./queries";
import { policyInputSchema } from "./schemas";

interface StartingRule {
  name: string;
  /** What accepting it lets the agent do, for the administrator who decides. */
  allows: string;
  /** As Claude Code, Codex and Gemini CLI name them. */
  tool: string;
  conditions: string[];
}

const shellCommand = (words: string): Pick<StartingRule, "tool" | "conditions"> => ({
  tool: "Bash, run_shell_command",
  conditions: [`command runs "${words}"`],
});

/**
 * A command belongs here only if none of its options writes a file or starts a program. That leaves out
 * `git diff` and `git log` (--output), `rg` (--pre), `find` (-exec) and `sed` (w).
 */
const STARTING_RULES: StartingRule[] = [
  {
    name: "Read files",
    allows:
      "The agent can read any file that its user can, including keys and passwords outside the project. What it reads goes to its model.",
    tool: "Read, read_file, view_image",
    conditions: [],
  },
  {
    name: "Search files",
    allows: "A search shows the lines that it finds, so this too reveals any file that its user can read.",
    tool: "Grep, Glob, grep_search, glob, list_directory",
    conditions: [],
  },
  {
    name: "Run cat",
    allows: "Codex reads files this way. It can print any file that its user can read.",
    ...shellCommand("cat"),
  },
  { name: "Run ls", allows: "It lists the files in any folder.", ...shellCommand("ls") },
  { name: "Run pwd", allows: "It prints the current folder.", ...shellCommand("pwd") },
  {
    name: "Run git status",
    allows:
      "It lists changed files. Git may start a helper that the repository's own .git/config names, as it does when you run it.",
    ...shellCommand("git status"),
  },
  {
    name: "Keep a plan",
    allows:
      "The agent updates its to-do list and looks up its own tools. Nothing outside its session changes.",
    tool: "TodoWrite, ToolSearch, update_plan, update_topic, write_todos",
    conditions: [],
  },
];

/** `policyId` is set once the agent has the rule, even if it has been renamed or narrowed since. */
export type OfferedRule = StartingRule & { policyId: string | null };

async function offerFor(db: Db, actor: Actor, agentId: string): Promise<OfferedRule[]> {
  const agent = await agentForAdministrator(db, actor, agentId);
  if (agent.protocol !== "caller")
    throw new TaskbayError("not_found", "There are no starting rules for an A2A agent or a tool server.");
  const own = (await policiesOf(db, actor.organizationId)).filter((policy) => policy.agentId === agent.id);
  return STARTING_RULES.map((rule) => {
    const saved = own.find(
      ({ name, effect, tool, conditions }) =>
        name === rule.name ||
        (effect === "approve" && tool === rule.tool && conditions.join() === rule.conditions.join()),
    );
    return { ...rule, policyId: saved?.id ?? null };
  });
}

export function listStartingRules(actor: Actor, agentId: string): Promise<OfferedRule[]> {
  return offerFor(db(), actor, agentId);
}

/** Saves the rules with these names as policies of one agent: all of them or none, and none a second time. */
export function acceptStartingRules(actor: Actor, agentId: string, names: string[]): Promise<void> {
  return administer(actor, async (tx) => {
    const chosen = (await offerFor(tx, actor, agentId)).filter(({ name }) => names.includes(name));
    if (chosen.length === 0 || chosen.length < new Set(names).size)
      throw invalidInput({ path: "rules", message: "Tick at least one of the rules on offer." });
    for (const { name, tool, conditions } of chosen.filter(({ policyId }) => !policyId))
      await writePolicy(
        tx,
        actor,
        policyInputSchema.parse({ name, agentId, tool, conditions, effect: "approve" }),
      );
  });
}

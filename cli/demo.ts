import { type AgentView, startSamples } from "@/lib/agents";
import type { Actor } from "@/lib/platform/actor";
import { listTasks, startTask, type StartTask } from "@/lib/tasks";
import { playCallerSession } from "./samples/caller-session";
import { playToolSession } from "./samples/tool-session";

const REPORTER = "Vendor research";

const REFUND = {
  order: "SAMPLE-1042",
  amount: 4820,
  destination: "card",
  reason: "The order was charged twice, and only one shipment went out.",
  notify: true,
};

/** The first message of each task, under its sample agent's name. */
const FIRST_MESSAGES: Record<string, StartTask["parts"][]> = {
  "Refund desk": [
    [{ text: "Refund an order that was charged twice" }, { data: REFUND }],
    [{ text: "Give a customer store credit" }],
  ],
  "Release planner": [[{ text: "Plan the next release" }]],
  "Room booking": [[{ text: "Find a room for the design review" }]],
  [REPORTER]: [[{ text: "Compare three log storage vendors in depth" }]],
};

/** `--demo`: the sample agents, with work for those that have never had any, and a caller's session. Gives the lines to print. */
export async function startDemo(operator: Actor, consoleUrl: string): Promise<string[]> {
  const isIdle = async ({ id, enabled }: AgentView): Promise<boolean> =>
    enabled && (await listTasks(operator, { agentId: id, limit: 1 })).items.length === 0;

  const lines = new Set<string>();
  for (const agent of await startSamples(operator)) {
    if (!(await isIdle(agent))) continue;
    if (agent.protocol === "mcp" && (await playToolSession(operator, agent)))
      lines.add(`A sample tool server is at ${consoleUrl}/agents/${agent.id}`);
    for (const parts of FIRST_MESSAGES[agent.name] ?? []) {
      const { taskId } = await startTask(operator, { agentId: agent.id, parts });
      lines.add(
        agent.name === REPORTER
          ? `A sample report is streaming at ${consoleUrl}/tasks/${taskId}`
          : `Sample tasks wait for you at ${consoleUrl}/inbox`,
      );
    }
  }
  const callerId = await playCallerSession(operator);
  if (callerId) lines.add(`A sample coding agent's tool calls are at ${consoleUrl}/agents/${callerId}`);
  return [...lines];
}

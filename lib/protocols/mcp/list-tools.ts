import { METHOD_NOT_FOUND } from "@modelcontextprotocol/client";
import { type ToolDefinition, toolDefinitionSchema } from "@/lib/model/tool-definition";
import { isTooDeep, type JsonObject } from "@/lib/platform/json";
import { LIMITS, MiB } from "@/lib/platform/limits";
import { AgentFailure } from "@/lib/protocols/failure";
import { resultOf } from "./handshake";
import { type Answer, objectAt } from "./messages";

export interface ListedTool {
  definition: ToolDefinition;
  /** Whether a legacy server can run it as a task. */
  takesTasks: boolean;
}

/** Reads every page. */
export async function listTools(listPage: (params: JsonObject) => Promise<Answer>): Promise<ListedTool[]> {
  const listed: unknown[] = [];
  let characters = 0;
  for (let cursor: unknown, pages = 1; ; pages++) {
    const answer = await listPage({ cursor });
    if ("error" in answer && answer.error.code === METHOD_NOT_FOUND) return [];
    const { tools, nextCursor } = resultOf(answer);
    if (!Array.isArray(tools))
      throw new AgentFailure("The tool server's list of tools cannot be read.", "refused");
    if (Math.max(pages, listed.length + tools.length) > LIMITS.toolsPerServer)
      throw new AgentFailure(`The tool server lists more than ${LIMITS.toolsPerServer} tools.`, "refused");
    if ((characters += JSON.stringify(tools).length) > LIMITS.toolListBytes)
      throw new AgentFailure(
        `The tool server's list of tools is larger than ${LIMITS.toolListBytes / MiB} MiB.`,
        "refused",
      );
    listed.push(...tools);
    if (!nextCursor) break;
    cursor = nextCursor;
  }
  return readTools(listed);
}

/** A tool that cannot be read, or whose name is listed twice, is left out, and so cannot be called. */
export function readTools(listed: unknown[]): ListedTool[] {
  const byName = new Map<string, ListedTool | null>();
  for (const tool of listed.filter((one) => !isTooDeep(one))) {
    const definition = toolDefinitionSchema.safeParse(tool).data;
    const takesTasks = (objectAt(tool, "execution")?.taskSupport ?? "forbidden") !== "forbidden";
    if (definition)
      byName.set(definition.name, byName.has(definition.name) ? null : { definition, takesTasks });
  }
  return [...byName.values()].filter((tool) => tool !== null);
}

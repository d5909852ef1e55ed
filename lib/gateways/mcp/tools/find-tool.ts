import { checkToolServerSoon, noteTools } from "@/lib/agents";
import { withTimeout } from "@/lib/platform/deadline";
import { digestOf } from "@/lib/platform/ids";
import { isObject, type JsonObject } from "@/lib/platform/json";
import { singleton } from "@/lib/platform/singleton";
import { AgentFailure } from "@/lib/protocols/failure";
import { type ListedTool, listTools, readTools } from "@/lib/protocols/mcp/list-tools";
import { type Answer, objectAt, without } from "@/lib/protocols/mcp/messages";
import { LATEST_LEGACY_REVISION } from "@/lib/protocols/mcp/revisions";
import type { Client, ClientRequest } from "../client";
import { traitsOf } from "../known-clients";
import { passOn } from "../translate";
import { askServer, QUICK_MS } from "../upstream";

/**
 * A server can change a tool without saying so, and can show each session other tools. So a call is judged by what the
 * server lists to this client now. Calls in quick succession share a list.
 */

const FRESH_MS = 1000;

const lists = singleton("mcp:tool-lists", () => new Map<string, Promise<ListedTool[]>>());

const listKeyOf = ({ session, caller, isModern, capabilities }: Client): string =>
  session?.id ?? digestOf([caller.token.id, isModern, capabilities]);

export function forgetTools(client: Client): void {
  lists.delete(listKeyOf(client));
}

function toolsOf(client: Client): Promise<ListedTool[]> {
  const key = listKeyOf(client);
  const known = lists.get(key);
  if (known) return known;
  const listing = withTimeout(QUICK_MS, undefined, (signal) =>
    listTools((params) => askServer(client, "tools/list", params, { signal, roundsIntegers: true })),
  );
  const forget = (): boolean => lists.get(key) === listing && lists.delete(key);
  listing.then(() => setTimeout(forget, FRESH_MS).unref(), forget);
  listing
    .catch((error: unknown) =>
      error instanceof AgentFailure ? checkToolServerSoon(client.server.agent) : undefined,
    )
    .catch(() => null);
  lists.set(key, listing);
  return listing;
}

/** Only by its exact name: a server might take another spelling for the same tool, which no policy would have matched. */
export async function findTool(client: Client, name: string): Promise<ListedTool | undefined> {
  const find = async (): Promise<ListedTool | undefined> =>
    (await toolsOf(client)).find(({ definition }) => definition.name === name);
  const wasListed = lists.has(listKeyOf(client));
  const tool = await find();
  return tool || !wasListed ? tool : (forgetTools(client), find());
}

/** Answers `tools/list`. */
export async function listToolsFor(asked: ClientRequest): Promise<Answer> {
  const { client, method, params, gone: signal } = asked;
  const answer = await askServer(client, method, params, {
    signal,
    roundsIntegers: true,
    onMessage: (message) => passOn(asked, message),
  });
  forgetTools(client);
  if (!("result" in answer) || !Array.isArray(answer.result.tools)) return answer;
  const { tools } = answer.result;
  await noteTools(
    client.server.agent,
    readTools(tools).map(({ definition }) => definition),
  );
  return {
    result: { ...answer.result, tools: tools.filter(isObject).map((tool) => asListedTo(client, tool)) },
  };
}

function asListedTo(client: Client, tool: JsonObject): JsonObject {
  // The schema would forbid the notes that such a client is given in `structuredContent`.
  const listed = traitsOf(client).showsOnlyStructure ? without(tool, "outputSchema") : tool;
  const takesTasks = client.revision === LATEST_LEGACY_REVISION && client.capabilities.tasks;
  const needsTask = objectAt(tool, "execution")?.taskSupport === "required";
  return takesTasks && !needsTask ? { ...listed, execution: { taskSupport: "optional" } } : listed;
}

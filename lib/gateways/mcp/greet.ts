import { isInitializeRequest, METHOD_NOT_FOUND, SERVER_INFO_META_KEY } from "@modelcontextprotocol/server";
import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { withTimeout } from "@/lib/platform/deadline";
import type { JsonObject } from "@/lib/platform/json";
import { discover, initialize } from "@/lib/protocols/mcp/handshake";
import { type Answer, objectAt, without } from "@/lib/protocols/mcp/messages";
import { LATEST_LEGACY_REVISION, LEGACY_REVISIONS, MODERN_REVISION } from "@/lib/protocols/mcp/revisions";
import type { ClientRequest } from "./client";
import { invalidParams, Refusal } from "./errors";
import { traitsOf } from "./known-clients";
import { addSession, removeSession } from "./sessions";
import { legacySessionOf, QUICK_MS } from "./upstream";

/** A client is told what the server says about itself. The tasks that it is offered are the gateway's own. */

const INTRODUCTION_BYTES = 64 * 1024;

/** Extensions that need no methods but those which the gateway passes on. */
const PASSED_EXTENSIONS = ["io.modelcontextprotocol/ui", "io.modelcontextprotocol/skills"];

function capabilitiesOf(greeting: JsonObject): JsonObject {
  const extensions = Object.entries(objectAt(greeting, "capabilities", "extensions") ?? {}).filter(([name]) =>
    PASSED_EXTENSIONS.includes(name),
  );
  const others = without(objectAt(greeting, "capabilities"), "tasks", "extensions", "events");
  return extensions.length > 0 ? { ...others, extensions: Object.fromEntries(extensions) } : others;
}

/** Answers `initialize`. */
export async function greetLegacyClient(
  { client, method, params, gone }: ClientRequest,
  headers: Headers,
): Promise<Answer> {
  const message = { method, params };
  if (!isInitializeRequest(message))
    throw invalidParams("`initialize` needs a protocolVersion, capabilities and clientInfo.");
  if (JSON.stringify(params).length > INTRODUCTION_BYTES)
    throw invalidParams("The parameters of `initialize` are too large.");
  const { protocolVersion, capabilities, clientInfo } = message.params;
  const revision = LEGACY_REVISIONS.includes(protocolVersion) ? protocolVersion : LATEST_LEGACY_REVISION;
  const { eras, peer, agent } = client.server;

  return withTimeout(QUICK_MS, gone, async (signal) => {
    const serverJson = eras.legacy
      ? await initialize(peer, { capabilities, clientInfo }, signal, revision)
      : null;
    const greeting = serverJson?.greeting ?? (await discover(peer, { capabilities: {}, clientInfo }, signal));
    const session = await addSession(client.caller, {
      clientJson: { revision, capabilities, clientInfo },
      serverJson,
    });
    headers.set("mcp-session-id", session.id);
    const tasks = revision === LATEST_LEGACY_REVISION && {
      tasks: { cancel: {}, requests: { tools: { call: {} } } },
    };
    const serverInfo = greeting.serverInfo ?? objectAt(greeting, "_meta", SERVER_INFO_META_KEY);
    return {
      result: {
        protocolVersion: revision,
        capabilities: { ...capabilitiesOf(greeting), ...tasks },
        serverInfo: serverInfo ?? { name: agent.displayName, version: "" },
        instructions: greeting.instructions,
      },
    };
  });
}

/** Answers `server/discover`. */
export async function greetModernClient({ client, gone }: ClientRequest): Promise<Answer> {
  const { eras, peer } = client.server;
  // Only in its own era can the server ask the client for input or for its roots.
  if (!eras.modern && traitsOf(client).fallsBackToLegacy)
    throw new Refusal(METHOD_NOT_FOUND, "This tool server needs a session. Send `initialize`.");
  const greeting = eras.modern
    ? await withTimeout(QUICK_MS, gone, (signal) => discover(peer, client, signal))
    : await legacyGreeting(client);
  const capabilities = capabilitiesOf(greeting);
  const extensions = { ...objectAt(capabilities, "extensions"), [TASKS_EXTENSION_ID]: {} };
  return {
    result: {
      supportedVersions: [MODERN_REVISION],
      capabilities: { ...capabilities, extensions },
      instructions: greeting.instructions,
      ttlMs: greeting.ttlMs ?? 0,
      _meta: { [SERVER_INFO_META_KEY]: greeting.serverInfo, ...objectAt(greeting, "_meta") },
    },
  };
}

async function legacyGreeting(client: ClientRequest["client"]): Promise<JsonObject> {
  const session = await legacySessionOf(client);
  // A server that keeps no sessions never ends ours, so what it once said would stand for ever.
  if (!session.serverJson?.sessionId) await removeSession(session);
  return (await legacySessionOf(client)).serverJson?.greeting ?? {};
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../../errors.js";
import { isPlainObject } from "../../json.js";
import { field, parseOrNull } from "../field.js";
import { SIGNALS } from "../signals.js";
import { Approver, commandDigest } from "./approver.js";
import { CallRequest, sendToClient } from "./call-request.js";
import { traitsOf } from "./known-clients.js";
import { linesOf } from "./lines.js";
import {
  errorReply,
  INTERNAL_ERROR,
  isRequestId,
  type JsonObject,
  META_PREFIX,
  ProtocolError,
  type Reply,
} from "./protocol.js";
import { CLIENT_LINE_BYTES, readMessage } from "./read-message.js";
import { replyIn, withoutOutputSchemas } from "./replies.js";
import { ServerTasks } from "./server-tasks.js";
import { Server } from "./server.js";
import { ToolCalls } from "./tool-calls.js";
import { ToolList } from "./tool-list.js";
import { UnansweredCalls } from "./unanswered-calls.js";

/** Tells whoever waits for the refused line, or for an answer to it. */
function refuse(line: Buffer | null, error: unknown, server: Server): void {
  const text = `taskbay-gate refused a message. ${messageOf(error)}`;
  console.error(text);
  const reply = {
    jsonrpc: "2.0",
    ...errorReply(error instanceof ProtocolError ? error.code : INTERNAL_ERROR, text),
  };
  const refused = line && parseOrNull(line.toString());
  const idOf = (message: unknown): unknown => [field(message, "id")].find(isRequestId) ?? null;
  const isResponse = (message: unknown): boolean =>
    field(message, "method") === undefined &&
    (field(message, "result") ?? field(message, "error")) !== undefined;

  if (Array.isArray(refused)) {
    const requests = refused.filter((message) => idOf(message) !== null && !isResponse(message));
    const answers = requests.map((message) => ({ ...reply, id: idOf(message) }));
    if (answers.length > 0) process.stdout.write(`${JSON.stringify(answers)}\n`);
  } else if (isResponse(refused)) server.send({ ...reply, id: idOf(refused) });
  else if (!isPlainObject(refused) || "id" in refused) sendToClient({ ...reply, id: idOf(refused) });
}

/** Stands between the MCP client on stdin and stdout and the server that `words` start. Resolves to its exit status. */
export async function relayMcp(words: string[], waitSeconds: number | undefined): Promise<number> {
  const approver = new Approver(words);
  const unanswered = new UnansweredCalls(commandDigest(words));
  const server = new Server(words);
  const [tools, tasks] = [new ToolList(server), new ServerTasks(approver)];
  const calls = new ToolCalls({ server, tools, approver, tasks, unanswered });
  /** By the ID of the client's request. */
  const rewrites = new Map<unknown, (reply: Reply) => Reply>();
  let client = traitsOf(undefined);

  function fromClient(message: JsonObject): void {
    const { id, method, params } = message;
    const clientInfo =
      method === "initialize"
        ? field(params, "clientInfo")
        : field(params, "_meta", `${META_PREFIX}clientInfo`);
    if (clientInfo) client = traitsOf(field(clientInfo, "name"));
    if (method === "tools/call") {
      const request = new CallRequest(id, isPlainObject(params) ? params : {}, client);
      return void calls.handle(request, waitSeconds ?? client.waitSeconds);
    }
    if (method === "notifications/cancelled" && calls.cancel(field(params, "requestId"))) return;
    const hidesSchemas = method === "tools/list" && client.showsOnlyStructuredContent;
    const rewrite = hidesSchemas ? withoutOutputSchemas : tasks.finisherFor(message);
    if (rewrite) rewrites.set(id, rewrite);
    server.send(message);
  }

  function fromServer(line: string, { id, method, params }: JsonObject): void {
    if (method === "notifications/tools/list_changed") tools.forget();
    if (method === "notifications/progress" && isPlainObject(params) && calls.passOnProgress(params)) return;
    const rewrite = method === undefined && id !== undefined && rewrites.get(id);
    if (!rewrite) return void process.stdout.write(`${line}\n`);
    rewrites.delete(id);
    sendToClient({ id, ...rewrite(replyIn(line)) });
  }

  async function readClient(): Promise<void> {
    for await (const line of linesOf(process.stdin, CLIENT_LINE_BYTES)) {
      try {
        if (line?.toString().trim() !== "") fromClient(readMessage(line));
      } catch (error) {
        refuse(line, error, server);
      }
    }
  }

  function stop(signal?: NodeJS.Signals): void {
    calls.cancelAll();
    server.stop(signal);
  }
  const onClientGone = (): void => stop();
  for (const signal of SIGNALS) process.on(signal, () => stop(signal));
  process.stdout.on("error", onClientGone);
  // A client that has gone takes stderr with it, and the last results are still to be reported.
  process.stderr.on("error", () => {});
  readClient().then(onClientGone, onClientGone);

  const status = await server.listen(fromServer).catch((error: unknown) => {
    throw new Error(`The server did not start. ${messageOf(error)}`);
  });
  // The calls that were running are answered first.
  await nextTurn();
  calls.cancelAll();
  await approver.sendLastReports();
  return status;
}

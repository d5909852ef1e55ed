import { awaitDecision, type CallView, getCall, readRelayedCall, takeApproval, voidCall } from "@/lib/calls";
import { definitionDigestOf } from "@/lib/model/tool-definition";
import { withTimeout } from "@/lib/platform/deadline";
import { retryDuringOutage } from "@/lib/platform/outage";
import { stopping } from "@/lib/platform/stopping";
import type { ListedTool } from "@/lib/protocols/mcp/list-tools";
import { hasGivenUp } from "../cancellations";
import type { Client, ClientRequest } from "../client";
import { invalidParams } from "../errors";
import { traitsOf } from "../known-clients";
import { findTool, forgetTools } from "./find-tool";
import type { Run } from "./run";

/** A call that waits for people. */

const MOST_SECONDS = 3600;

export function holdMsOf(client: Client): number {
  const typed = new URL(client.http.url).searchParams.get("waitSeconds")?.trim();
  const seconds = typed ? Number(typed) : traitsOf(client).waitSeconds;
  if (seconds >= 0 && seconds <= MOST_SECONDS) return seconds * 1000;
  throw invalidParams(`\`waitSeconds\` in the gateway's address must be a number from 0 to ${MOST_SECONDS}.`);
}

/** Until when a request waits for the same call that another is running. Even with no hold, that is given a moment. */
export const runWaitEnd = (client: Client): number => Date.now() + Math.max(holdMsOf(client), 20_000);

/** A signal from another process can be lost, so no single wait is longer than this. */
const LOOK_AGAIN_MS = 30_000;

/** Waits up to `ms` for the decision. It comes with a `run` if this request got the approval, which it then has to run. */
export async function awaitApproval(
  asked: ClientRequest,
  held: CallView,
  ms: number,
): Promise<{ call: CallView; run?: Run }> {
  const { client, gone } = asked;
  const { caller } = client;
  const end = Date.now() + ms;
  const isOver = (): boolean => gone.aborted || stopping.aborted;
  let call = held;
  do {
    const left = Math.max(0, Math.min(end - Date.now(), LOOK_AGAIN_MS));
    call = await withTimeout(Math.min(end - Date.now(), MOST_SECONDS * 1000), gone, (holding) =>
      retryDuringOutage(() => awaitDecision(caller, held, left, gone), holding),
    );
  } while (call.verdict === "waiting" && Date.now() < end && !isOver());
  if (call.verdict !== "approved" || isOver()) return { call };

  // Looking first also keeps the approval from being spent on a server that is down.
  const tool = await unchangedTool(client, call);
  if (!tool) return { call: await voidCall(caller, call.id) };
  const proposedArgs = (call.edited && (await getCall(caller, call.id)).proposedArgs) || {};
  if (await hasGivenUp(client, asked.id)) return { call };
  call = await takeApproval(caller, call, gone);
  return { call, run: call.status === "allowed" ? { call, tool, proposedArgs } : undefined };
}

/** The call's tool, if it is still what it was when the call was judged. */
export async function unchangedTool(
  client: Client,
  { id, tool: name }: CallView,
): Promise<ListedTool | null> {
  forgetTools(client);
  const [tool, { definitionDigest }] = [
    await findTool(client, name),
    await readRelayedCall(client.caller, id),
  ];
  return tool && definitionDigestOf(tool.definition) === definitionDigest ? tool : null;
}

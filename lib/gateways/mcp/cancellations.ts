import type { RequestId } from "@modelcontextprotocol/server";
import { db, sql } from "@/lib/platform/db";
import { digestOf } from "@/lib/platform/ids";
import { onSignal, signal } from "@/lib/platform/signals";
import type { Client } from "./client";

/**
 * A cancellation may reach another process than its request did, or overtake it. A signal ends the wait, and the session
 * remembers the latest few, so that no approval is handed to a client that has given up.
 */

const REMEMBERED = 100;

const digestFor = ({ session, caller }: Client, requestId: unknown): string =>
  digestOf([session?.id ?? caller.token.id, requestId ?? null]);

export async function cancelRequest(client: Client, requestId: unknown): Promise<void> {
  const digest = digestFor(client, requestId);
  signal(`mcp-cancel:${digest}`);
  if (!client.session) return;
  await db().query(sql`
    update mcp_sessions set cancelled_json = jsonb_path_query_array(
      jsonb_build_array(${digest}::text) || cancelled_json, ${`$[0 to ${REMEMBERED - 1}]`}::jsonpath)
    where id = ${client.session.id}`);
}

export const onCancel = (client: Client, requestId: RequestId, listener: () => void): (() => void) =>
  onSignal(`mcp-cancel:${digestFor(client, requestId)}`, listener);

/** As of the request's arrival. */
export const wasCancelledAhead = (client: Client, requestId: RequestId): boolean =>
  !!client.session?.cancelledJson.includes(digestFor(client, requestId));

/** Whether the client has by now cancelled the request, or ended its session. */
export async function hasGivenUp(client: Client, requestId: RequestId): Promise<boolean> {
  if (!client.session) return false;
  return !(await db().hasRows(sql`
    select from mcp_sessions
    where id = ${client.session.id} and not cancelled_json @> to_jsonb(${digestFor(client, requestId)}::text)`));
}

import type { ViewFilter } from "@/lib/inbox";

/** Where the inbox stands: its filters, its page, and the task that is open. */
export type InboxLocation = Partial<ViewFilter> & { cursor?: string; task?: string };

/** In one order, so that equal places have equal addresses. */
const PARAMETERS = ["view", "q", "agentId", "kind", "risk", "owner", "cursor", "task"] as const;

export function inboxUrl(place: InboxLocation): string {
  const filled = PARAMETERS.flatMap((name) => (place[name] ? [[name, place[name]]] : []));
  return `/inbox?${new URLSearchParams(filled)}`;
}

import { z } from "zod";
import { CREDENTIALS_NEEDED } from "@/lib/protocols/a2a/card";
import type { AgentRow } from "./agent-row";
import type { AnonymousCheck } from "./entities";

/** Whether an A2A agent takes callers that lack Taskbay's credential, who could answer it in the reviewers' place. */

export const anonymousAccessSchema = z.object({
  allowed: z.enum(["yes", "no", "unknown"]),
  checkedAt: z.iso
    .datetime()
    .nullable()
    .describe("Null when Taskbay has not tried, and for all but administrators."),
});
export type AnonymousAccess = z.infer<typeof anonymousAccessSchema>;

export function checkOfEndpoint({ anonymousCheckJson: check, routeJson }: AgentRow): AnonymousCheck | null {
  return check?.url === routeJson?.url ? check : null;
}

export function anonymousAccessOf(agent: AgentRow): AnonymousAccess | null {
  const { protocol, credentialOrigins, routeJson: route, compliance } = agent;
  if (protocol !== "a2a") return null;
  if (credentialOrigins) {
    const { allowed = "unknown", checkedAt = null } = checkOfEndpoint(agent) ?? {};
    // The time would show that there is a credential, which is for administrators alone to know.
    return { allowed, checkedAt: agent.manageable ? checkedAt : null };
  }
  // Anyone can call it as Taskbay does, unless it refuses Taskbay too or its address holds a key.
  const mayBeGuarded =
    !route || route.url.includes("?") || compliance?.some(({ code }) => code === CREDENTIALS_NEEDED);
  return { allowed: mayBeGuarded ? "unknown" : "yes", checkedAt: null };
}

import { systemActor } from "@/lib/platform/actor";
import { db, transaction } from "@/lib/platform/db";
import { withTimeout } from "@/lib/platform/deadline";
import { nullOn } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import { newId } from "@/lib/platform/ids";
import { activeExtensions } from "@/lib/protocols/a2a/card-extensions";
import { type Endpoint, getTask } from "@/lib/protocols/a2a/client";
import { AgentFailure, ReportedFailure } from "@/lib/protocols/failure";
import type { Access } from "@/lib/protocols/http/call-agent";
import type { AgentRow } from "./agent-row";
import { type AnonymousAccess, checkOfEndpoint } from "./anonymous-access";
import { accessTo } from "./connection";
import { Agent } from "./entities";
import { readableAgent } from "./queries";
import { unverifiedCardProblem } from "./rules";

/** Far less often than the card is fetched, since each check leaves a refused call in the agent's log. */
const CHECK_EVERY_MS = 3_600_000;
const TIMEOUT_MS = 5000;

export function isAnonymousCheckDue(agent: AgentRow): boolean {
  const last = checkOfEndpoint(agent);
  return !!agent.credentialOrigins && (!last || Date.now() - Date.parse(last.checkedAt) >= CHECK_EVERY_MS);
}

/** Calls an A2A agent without the credential that it has, and stores whether that call was let in. */
export async function checkAnonymousAccess(
  { id, organizationId }: Pick<AgentRow, "id" | "organizationId">,
  signal?: AbortSignal,
): Promise<AgentRow> {
  const agent = await readableAgent(db(), systemActor(organizationId), id);
  const { card, routeJson: route } = agent;
  if (!agent.enabled || !agent.credentialOrigins || !card || !route || unverifiedCardProblem(agent))
    return agent;

  const extensions = activeExtensions(card, agent.activatedExtensionsJson);
  const allowed = await takesAnonymousCall(agent, { route, extensions }, signal);
  signal?.throwIfAborted();
  return transaction(async (tx) => {
    const anonymousCheckJson = { allowed, checkedAt: tx.now.toISOString(), url: route.url };
    await tx.em.nativeUpdate(Agent, id, { anonymousCheckJson });
    if (allowed !== checkOfEndpoint(agent)?.allowed) markChanged(tx, organizationId);
    return { ...agent, anonymousCheckJson };
  });
}

async function takesAnonymousCall(
  agent: AgentRow,
  endpoint: Endpoint,
  signal?: AbortSignal,
): Promise<AnonymousAccess["allowed"]> {
  const own = (await accessTo(agent).catch(nullOn("secret_unreadable"))) ?? {};
  const certificate = own.credential?.credential.kind === "mutual_tls" ? own.credential.credential : null;
  const tryWith = (access: Access): Promise<Reception> =>
    askForNoTask({ ...endpoint, access: async () => access }, signal);
  // The authority that signed the agent's certificate is no secret, and without it no connection could be made.
  const reception = await tryWith({ ownOrigin: own.ownOrigin, ca: certificate?.ca });
  if (reception === "admitted") return "yes";
  if (reception === "refused") return "no";
  // A server that wants a certificate just hangs up, which is a refusal only if it answers a call that has one.
  return certificate && reception === "disconnected" && (await tryWith(own)) === "admitted"
    ? "no"
    : "unknown";
}

type Reception = "admitted" | "refused" | "disconnected" | "unclear";

/** Asks for a task that cannot exist. That starts nothing, and only a caller who was let in hears "not found". */
function askForNoTask(endpoint: Endpoint, signal?: AbortSignal): Promise<Reception> {
  return withTimeout(TIMEOUT_MS, signal, async (limit): Promise<Reception> => {
    try {
      await getTask(endpoint, newId(), limit);
      return "admitted";
    } catch (error) {
      if (!(error instanceof AgentFailure)) throw error;
      if (error.reason === "task_not_found") return "admitted";
      if (error.reason === "unauthorized") return "refused";
      return error instanceof ReportedFailure || limit.aborted ? "unclear" : "disconnected";
    }
  });
}

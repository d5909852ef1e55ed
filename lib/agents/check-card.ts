import { hasCode } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { activeExtensions } from "@/lib/protocols/a2a/card-extensions";
import { chooseRoute } from "@/lib/protocols/a2a/choose-route";
import { getExtendedCard } from "@/lib/protocols/a2a/client";
import { discoverCard, type Discovery, refetchCard } from "@/lib/protocols/a2a/discover";
import { offersExtendedCard, withExtendedCard } from "@/lib/protocols/a2a/extended-card";
import { checkSignature } from "@/lib/protocols/a2a/signature";
import { AgentFailure } from "@/lib/protocols/failure";
import type { AgentRow } from "./agent-row";
import { accessTo } from "./connection";
import { cardUrlOf, signatureProblem } from "./rules";

export interface ExtendedCard {
  /** Null when the agent has none after all, and missing when it could not be fetched. */
  raw?: unknown;
  problem?: string;
}

export interface CheckedCard extends Discovery {
  extended?: ExtendedCard;
}

/** Fetches all that the agent says about itself. */
export async function fetchCards(agent: AgentRow, signal?: AbortSignal): Promise<CheckedCard> {
  // Until a seeded agent first answers, its address is only what was typed.
  const fetchCard = agent.card ? refetchCard : discoverCard;
  const found = await fetchCard(cardUrlOf(agent), await accessTo(agent), signal);
  return { ...found, extended: await fetchExtendedCard(agent, found, signal) };
}

/** Asks only where the public card offers it, that card may be acted on, and there is a credential to ask with. */
export async function fetchExtendedCard(
  agent: AgentRow,
  found: Discovery,
  signal?: AbortSignal,
): Promise<ExtendedCard | undefined> {
  const { pinnedKeysJson: keys } = agent;
  const route = chooseRoute(found.card, found.cardUrl, agent.endpointUrl);
  if (!route || !agent.credentialOrigins || !offersExtendedCard(found.raw)) return undefined;
  if (signatureProblem(await checkSignature(found.raw, found.resolvedUrl, keys), keys)) return undefined;

  const extensions = activeExtensions(found.card, agent.activatedExtensionsJson);
  try {
    const raw = await getExtendedCard({ route, extensions, access: () => accessTo(agent) }, signal);
    withExtendedCard(found, raw);
    return Buffer.byteLength(JSON.stringify(raw)) > LIMITS.cardBytes
      ? unreadableExtendedCard("It is too large.")
      : { raw };
  } catch (error) {
    if (hasCode(error, "card_invalid")) return unreadableExtendedCard("It has no name, or no endpoint.");
    if (signal?.aborted || !(error instanceof AgentFailure)) throw error;
    return error.reason === "unsupported" ? { raw: null } : unreadableExtendedCard(error.message);
  }
}

function unreadableExtendedCard(reason: string): ExtendedCard {
  return { problem: `Could not read the extended card. ${reason}` };
}

import { field, objectField } from "@/lib/platform/loose-json";
import { type ParsedCard, readCard } from "./card";
import type { Discovery } from "./discover";

/** In 1.0 it is a capability, and in 0.3 a field of the card. */
export function offersExtendedCard(raw: unknown): boolean {
  return (
    field(objectField(raw, "capabilities"), "extendedAgentCard") === true ||
    field(raw, "supportsAuthenticatedExtendedCard") === true
  );
}

/**
 * The extended card replaces the public one, except in where the agent is called: it came from that endpoint,
 * and may name addresses that only work inside the agent's network. Throws `card_invalid`.
 */
export function withExtendedCard({ card, notes, resolvedUrl }: Discovery, raw: unknown): ParsedCard {
  return { card: { ...readCard(raw, resolvedUrl).card, routes: card.routes, signed: card.signed }, notes };
}

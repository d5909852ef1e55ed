import { withTimeout } from "@/lib/platform/deadline";
import { NotSent } from "@/lib/platform/egress";
import { hasCode, messageOf, TaskbayError } from "@/lib/platform/errors";
import { parseJson, storableJson } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { readText } from "@/lib/platform/read-text";
import { addressKey } from "@/lib/platform/web-address";
import { AgentFailure } from "@/lib/protocols/failure";
import { type Access, callAgent } from "@/lib/protocols/http/call-agent";
import { cardDigest, type ParsedCard, readCard } from "./card";
import { mayBeAt } from "./choose-route";

const TIMEOUT_MS = 10_000;
const WELL_KNOWN = [".well-known/agent-card.json", ".well-known/agent.json"];

export interface Discovery extends ParsedCard {
  /** The address that worked. */
  cardUrl: string;
  /** The same after redirects. */
  resolvedUrl: string;
  raw: unknown;
  digest: string;
  latencyMs: number;
}

/** Where the card of the agent at a typed address may be, likeliest first. */
function cardCandidates(typed: string): string[] {
  const { origin, pathname, search } = new URL(typed);
  const base = pathname.replace(/\/+$/, "");
  const paths = [...new Set(pathsFrom(base, pathname))];
  return [...new Set([search, ""])].flatMap((query) => paths.map((path) => origin + path + query));
}

function pathsFrom(base: string, asTyped: string): string[] {
  const under = (folder: string): string[] => WELL_KNOWN.map((name) => `${folder}/${name}`);
  if (!base.endsWith(".json")) return [...under(base), asTyped, base || "/", `${base}/`];
  const name = WELL_KNOWN.find((known) => base.endsWith(`/${known}`));
  return [base, ...(name ? under(base.slice(0, -name.length - 1)) : [])];
}

/** Whether a search from the typed address would look at `cardUrl`. */
export function leadsTo(typed: string, cardUrl: string): boolean {
  return cardCandidates(typed).map(addressKey).includes(addressKey(cardUrl));
}

/** Finds the card from whatever a person typed: the card's address, the agent's, or its endpoint's. */
export function discoverCard(typed: string, access: Access = {}, signal?: AbortSignal): Promise<Discovery> {
  return withTimeout(TIMEOUT_MS, signal, (deadline) => searchFrom(typed, access, deadline));
}

/** Fetches a card from the address where it was found before. */
export function refetchCard(cardUrl: string, access: Access, signal?: AbortSignal): Promise<Discovery> {
  return withTimeout(TIMEOUT_MS, signal, (deadline) => fetchCard(cardUrl, access, deadline));
}

async function searchFrom(typed: string, access: Access, deadline: AbortSignal): Promise<Discovery> {
  const own = cardCandidates(typed);
  const atRoot = cardCandidates(new URL("/", typed).href).filter(
    (url) => !own.includes(url) && url.endsWith(".json"),
  );
  let invalid: TaskbayError | undefined;
  let firstMiss: TaskbayError | undefined;

  for (const url of [...own, ...atRoot]) {
    try {
      const found = await fetchCard(url, access, deadline);
      // The host's own card may belong to another agent; it counts only if it names the typed endpoint.
      if (own.includes(url) || found.card.routes.some((route) => mayBeAt(route, typed))) {
        return await withoutIdleQuery(found, access, deadline);
      }
    } catch (error) {
      if (!hasCode(error, "card_invalid", "card_unreachable")) throw error;
      if (deadline.aborted || isHopeless(error.cause)) throw error;
      if (error.code === "card_invalid" && own.includes(url)) invalid ??= error;
      firstMiss ??= error;
    }
  }
  if (invalid) throw invalid;
  const message = `Found no agent card for ${typed}. ${firstMiss?.message ?? ""}`;
  throw new TaskbayError("card_unreachable", message.trim());
}

/** No connection, or no token: another path on the same origin would fare no better. */
function isHopeless(cause: unknown): boolean {
  return cause instanceof AgentFailure || (cause instanceof NotSent && !cause.byPolicy);
}

/** A query string may select the agent, or be tracking debris that would register one agent twice. */
async function withoutIdleQuery(found: Discovery, access: Access, signal: AbortSignal): Promise<Discovery> {
  const { origin, pathname, search } = new URL(found.cardUrl);
  const bare = search ? await fetchCard(origin + pathname, access, signal).catch(() => null) : null;
  return bare?.digest === found.digest ? bare : found;
}

async function fetchCard(cardUrl: string, access: Access, signal: AbortSignal): Promise<Discovery> {
  const started = performance.now();
  let raw: unknown;
  let resolvedUrl: string;
  try {
    // An agent that serves both versions picks the card by this header.
    const headers = { accept: "application/json", "a2a-version": "1.0" };
    // A card may be published on another origin than the endpoint, which has no claim to the credential.
    const confirmed = access.credential?.origins.includes(new URL(cardUrl).origin);
    const { url, status, contentType, body, redact } = await callAgent(
      { url: cardUrl, method: "GET", headers, signal },
      { ...access, credential: confirmed ? access.credential : null },
    );
    if (status !== 200 || (contentType.includes("html") && !cardUrl.includes(".json"))) {
      await body.dump();
      if (status === 401 || status === 403) {
        const hint = confirmed ? "did not accept the credential" : "may need a credential";
        throw new Error(`It answered with HTTP ${status}, so it ${hint}.`);
      }
      throw new Error(status === 200 ? "It is a web page." : `It answered with HTTP ${status}.`);
    }
    resolvedUrl = url;
    raw = storableJson(parseJson(redact.content(await readText(body, LIMITS.cardBytes))));
  } catch (cause) {
    if (cause instanceof TaskbayError) {
      throw new TaskbayError("card_invalid", `${cardUrl} is not an agent card. ${cause.message}`, { cause });
    }
    const timedOut = cause instanceof Error && cause.name === "TimeoutError";
    const reason = timedOut ? `It did not answer within ${TIMEOUT_MS / 1000} s.` : messageOf(cause);
    throw new TaskbayError("card_unreachable", `Could not read ${cardUrl}. ${reason}`, { cause });
  }
  const latencyMs = Math.round(performance.now() - started);
  return { ...readCard(raw, resolvedUrl), cardUrl, resolvedUrl, raw, digest: cardDigest(raw), latencyMs };
}

import type { Message } from "@/lib/model/messages";

/**
 * A message with no ID is known by its content, yet an agent can say "not " twice in one answer. So each repeat
 * gets a number. A stream and a history count alike, and the history's copies therefore meet the stream's messages.
 */

export interface Occurrences {
  /** How often each content has come, by the beginning of its digest. */
  counts: Record<string, number>;
  /** The same content twice in a row is one message: a poll shows it again, or the agent repeats "Working". */
  latest: { digest: string; messageId: string } | null;
  total: number;
}

export const NO_OCCURRENCES: Occurrences = { counts: {}, latest: null, total: 0 };

/** Past this many messages, each is numbered by its place among them all. */
const MOST_COUNTED = 1000;

export function numberRepeat(seen: Occurrences, message: Message): { message: Message; seen: Occurrences } {
  if (!message.lacksId || message.role !== "ROLE_AGENT") return { message, seen };
  const digest = message.messageId;
  if (seen.latest?.digest === digest)
    return { message: { ...message, messageId: seen.latest.messageId }, seen };

  const [key, total] = [digest.slice(0, 12), seen.total + 1];
  const isCounted = total <= MOST_COUNTED;
  const number = isCounted ? (seen.counts[key] ?? 0) + 1 : total;
  const messageId = number === 1 ? digest : `${digest}/${number}`;
  const counts = isCounted ? { ...seen.counts, [key]: number } : seen.counts;
  return { message: { ...message, messageId }, seen: { counts, latest: { digest, messageId }, total } };
}

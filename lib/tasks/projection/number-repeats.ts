import type { Message } from "@/lib/model/messages";

/**
 * A message with no ID is known by its content, yet an agent can say "not " twice in one answer. So each repeat
 * gets a number. A stream and a history count alike, and the history's copies therefore meet the stream's messages.
 */

export interface Occurrences {
  /** How often each content has come, by the beginning of its digest. */
  counts: Record<string, number>;
  total: number;
  firstDigest?: string;
  latest?: { digest: string; messageId: string };
  /** A snapshot came last, as it does before a new stream, which may begin again with the first message. */
  mayReplay?: boolean;
  /** A snapshot came last, and this is the digest of the only such message in its history. */
  listedAlone?: string;
}

export const NO_OCCURRENCES: Occurrences = { counts: {}, total: 0 };

/** Past this many messages, each is numbered by its place among them all. */
const MOST_COUNTED = 1000;

export const isKnownByContent = ({ lacksId, role }: Message): boolean => !!lacksId && role === "ROLE_AGENT";

/** `mayBeShownAgain` is for the status message of a snapshot, a pause or an end, which often repeats the latest. */
export function numberRepeat(
  before: Occurrences,
  message: Message,
  { mayBeShownAgain = false } = {},
): { message: Message; seen: Occurrences } {
  if (!isKnownByContent(message)) return { message, seen: before };
  const digest = message.messageId;
  const isReplay = !mayBeShownAgain && before.mayReplay && digest === before.firstDigest;
  const seen = isReplay ? NO_OCCURRENCES : before;
  if (seen.latest?.digest === digest && (mayBeShownAgain || isWholeReport(message)))
    return { message: { ...message, messageId: seen.latest.messageId }, seen };

  const [key, total] = [digest.slice(0, 12), seen.total + 1];
  const isCounted = total <= MOST_COUNTED;
  const number = isCounted ? (seen.counts[key] ?? 0) + 1 : total;
  const messageId = number === 1 ? digest : `${digest}/${number}`;
  const counts = isCounted ? { ...seen.counts, [key]: number } : seen.counts;
  return {
    message: { ...message, messageId },
    seen: { counts, total, firstDigest: seen.firstDigest ?? digest, latest: { digest, messageId } },
  };
}

/** "Working" said again is the same report, where "0" or "very " said again is the next piece of a text. */
function isWholeReport({ parts }: Message): boolean {
  return parts.every(({ text }) => text === undefined || /^\p{L}{2}.{2,}\S$/su.test(text));
}

import { TaskbayError } from "@/lib/platform/errors";
import { type ChainLink, matchesHash, START } from "./chain";

export function brokenAt(position: number, what: string): TaskbayError {
  return new TaskbayError("archive_damaged", `The audit trail is broken at position ${position}: ${what}.`);
}

/** Follows a chain link by link, holding only the last. It throws at the first thing that is wrong. */
export class ChainVerifier {
  /** The last position that a checkpoint has vouched for. */
  signed: number;
  private readonly ahead = new Map<number, string[]>();

  /** `last` is trusted: the start, or a checkpoint. */
  constructor(public last: ChainLink = START) {
    this.signed = last.position;
  }

  /** Takes a checkpoint, whose signature has been checked, that the walk has yet to pass. */
  expect({ position, hash }: ChainLink): void {
    this.ahead.set(position, [...(this.ahead.get(position) ?? []), hash]);
  }

  step(event: ChainLink & { previousHash: string }): void {
    const position = this.last.position + 1;
    if (event.position > position)
      throw brokenAt(position, `this event was removed or moved, and ${event.position} follows in its place`);
    if (event.position < position) throw brokenAt(event.position, "an event was inserted or repeated here");

    const linked = event.previousHash === this.last.hash;
    if (!matchesHash(event))
      throw brokenAt(position, linked ? "this event was edited" : "this event was moved here or inserted");
    if (!linked) {
      throw this.signed === this.last.position
        ? brokenAt(position, "this event does not follow from what was signed, so the chain was recomputed")
        : brokenAt(position - 1, "this event or the next was replaced, hash and all");
    }

    const vouched = this.ahead.get(position);
    if (vouched?.some((hash) => hash !== event.hash)) {
      const between = `events ${this.signed + 1} to ${position} are not those that a checkpoint signed`;
      throw brokenAt(this.signed + 1, `${between}, so the chain was recomputed from one of them`);
    }
    if (this.ahead.delete(position)) this.signed = position;
    this.last = { position, hash: event.hash };
  }

  /** Call it when the events have run out. `head` is where the chain says that it ends. */
  finish(head: ChainLink = this.last): void {
    const { position, hash } = this.last;
    const signed = Math.max(0, ...this.ahead.keys());
    if (signed > position) throw cutOff(position, `a checkpoint signed ${signed} events`);
    if (head.position > position) throw cutOff(position, `the chain counts ${head.position} events`);
    if (head.position < position) {
      throw head.position < this.signed
        ? cutOff(head.position, `a checkpoint signed ${this.signed} events`)
        : brokenAt(head.position + 1, "this event was inserted after the end of the chain");
    }
    if (head.hash !== hash) throw brokenAt(position, "the last event was replaced, hash and all");
    // Creating an organization is an event, so no chain is empty.
    if (position === 0) throw brokenAt(1, "every event was removed");
  }
}

function cutOff(lastPosition: number, evidence: string): TaskbayError {
  return brokenAt(lastPosition + 1, `the events from here on were cut off, because ${evidence}`);
}

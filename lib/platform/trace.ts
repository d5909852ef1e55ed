import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { singleton } from "./singleton";

/** W3C Trace Context. A later version may add fields, and an ID of zeros is none. */
const TRACEPARENT =
  /^(?:00(?=.{53}$)|(?!00|ff)[\da-f]{2})-(?!0{32})([\da-f]{32})-(?!0{16})[\da-f]{16}-[\da-f]{2}(?:-|$)/;

/** What the running code is working on. It labels logs, events and calls, and tells a job from a request. */
export interface Trace {
  traceId: string;
  /** The header for what this work causes. Taskbay records no spans, so the caller's span stays the parent. */
  traceparent: string;
  /** What each line of the log says besides. */
  labels: Record<string, string>;
}

const storage = singleton("trace", () => new AsyncLocalStorage<Trace | undefined>());

export function readTraceparent(header: unknown): Pick<Trace, "traceId" | "traceparent"> | null {
  const typed = typeof header === "string" ? header.trim().toLowerCase() : "";
  const traceId = TRACEPARENT.exec(typed)?.[1];
  return traceId ? { traceId, traceparent: `00${typed.slice(2, 55)}` } : null;
}

function newTrace(): Pick<Trace, "traceId" | "traceparent"> {
  const random = randomBytes(24).toString("hex");
  const traceId = random.slice(0, 32);
  // Marked as sampled, since an agent that follows its parent's decision would otherwise record nothing.
  return { traceId, traceparent: `00-${traceId}-${random.slice(32)}-01` };
}

/** Runs `work` in the trace that `traceparent` names, or in a new one. */
export function inTrace<T>(traceparent: unknown, labels: Trace["labels"], work: () => T): T {
  return storage.run({ ...(readTraceparent(traceparent) ?? newTrace()), labels }, work);
}

/** For work that is shared, and so belongs to none of those who asked for it. */
export function outsideTrace<T>(work: () => T): T {
  return storage.run(undefined, work);
}

export function currentTrace(): Trace | undefined {
  return storage.getStore();
}

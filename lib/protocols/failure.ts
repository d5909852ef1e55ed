/**
 * What a failed call says about whether the agent acted on it.
 * - unsent: nothing left this machine.
 * - refused: it definitely did not.
 * - doubtful: it reported an error that agents also raise after starting the work.
 * - unknown: anything else.
 */
export type FailureOutcome = "unsent" | "refused" | "doubtful" | "unknown";
export type FailureReason =
  "task_not_found" | "unsupported" | "too_large" | "unauthorized" | "bad_parameter" | "other";

export class AgentFailure extends Error {
  /** How long the agent asked to be left alone. */
  retryAfterMs = 0;

  constructor(
    message: string,
    readonly outcome: FailureOutcome,
    readonly reason: FailureReason = "other",
  ) {
    super(message);
  }
}

/** An error in the agent's own words, as opposed to a connection that broke. */
export class ReportedFailure extends AgentFailure {}

import { NotAllowedError } from "../errors.js";

/** Words a wait that ran out so that a model can act on it. Any other error is returned as it is. */
export function explainEndedWait(error: unknown, tool: string, taskbayUrl: string): unknown {
  if (!(error instanceof NotAllowedError && error.code === "aborted")) return error;
  return new NotAllowedError(
    error.code,
    error.call
      ? `The call to ${tool} was not run, because its request still waits for a reviewer at ${error.call.url}. Tell the user. Making exactly the same call again will pick up the decision. Do not try to get the same effect another way.`
      : `The call to ${tool} was not run. Taskbay at ${taskbayUrl} did not answer in time.`,
  );
}

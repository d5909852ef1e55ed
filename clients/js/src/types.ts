/** What a caller may say about a call, besides its tool and arguments. */
export interface CallDetails {
  /** Your own ID of this tool call, unique for the token. A call with a key is allowed at most once, ever. */
  key?: string | undefined;
  /** Groups the calls of one conversation or run. */
  session?: string | undefined;
  /** A sentence that tells reviewers what the call does. */
  summary?: string | undefined;
  /** Text, or an object of labelled values, that helps reviewers decide. */
  context?: unknown;
  /** Where the call will run, such as "machine:/folder". An approval is valid only there. */
  location?: string | undefined;
  /** The tool as an MCP server lists it. If it changes, no rule approves the tool until an administrator accepts that. */
  definition?: object | undefined;
  /** The server's other tools. Those that come with an agent's first `definition` are accepted along with it. */
  otherDefinitions?: object[] | undefined;
}

export interface ToolCall<Args extends object = Record<string, unknown>> extends CallDetails {
  tool: string;
  /** Plain JSON. A value that JSON would change, such as a Date or NaN, is refused. */
  args: Args;
}

/** A call that people have yet to decide. */
export interface WaitingCall {
  id: string;
  approvalId: string | null;
  /** The page on which reviewers decide. */
  url: string | null;
}

export interface Approval<Args extends object = Record<string, unknown>> {
  /** The call's ID, for reporting its result. */
  id: string;
  /** Run these, and not the ones that you sent: a reviewer may have edited them. */
  args: Args;
  edited: boolean;
  /** Proof for the tool's own backend, which checks it with `verifyReceipt`. */
  receipt: string;
}

export interface RequestOptions {
  signal?: AbortSignal | undefined;
  /** How long to keep trying while Taskbay cannot be reached. */
  outageSeconds?: number | undefined;
}

export interface AskOptions extends RequestOptions {
  /** Called once if the call goes to people. If it throws, the wait ends with that error. */
  onWaiting?: ((call: WaitingCall) => unknown) | undefined;
}

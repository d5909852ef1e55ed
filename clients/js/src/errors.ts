import type { WaitingCall } from "./types.js";

/** `code` is stable: one of this library's, or the one in the server's answer. */
export class TaskbayError extends Error {
  override name = "TaskbayError";
  readonly code: string;

  constructor(code: string, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** The tool must not run. The message is written to be passed on to a model or a person. */
export class NotAllowedError extends TaskbayError {
  override name = "NotAllowedError";
  /** The call, if Taskbay had recorded it by then. */
  readonly call: WaitingCall | undefined;

  constructor(code: string, message: string, options?: { cause?: unknown; call?: WaitingCall | undefined }) {
    super(code, message, options);
    this.call = options?.call;
  }
}

export function notAllowed(
  tool: string,
  { code, message, cause }: TaskbayError,
  call?: WaitingCall,
): NotAllowedError {
  return new NotAllowedError(code, `The call to ${tool} was not run. ${message}`, { cause, call });
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

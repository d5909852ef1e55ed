export { NotAllowedError, TaskbayError } from "./errors.js";
export { Taskbay } from "./taskbay.js";
export type { Approval, AskOptions, CallDetails, ToolCall, WaitingCall } from "./types.js";

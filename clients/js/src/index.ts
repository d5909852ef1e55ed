export { NotAllowedError, TaskbayError } from "./errors.js";
export { type ExpectedCall, type ReceiptClaims, verifyReceipt } from "./receipt.js";
export { Taskbay } from "./taskbay.js";
export type { Approval, AskOptions, CallDetails, RequestOptions, ToolCall, WaitingCall } from "./types.js";

import { INTERNAL_ERROR, INVALID_PARAMS } from "@modelcontextprotocol/server";
import { log } from "@/lib/platform/log";
import { toProblem } from "@/lib/platform/problem";
import { AgentFailure } from "@/lib/protocols/failure";
import type { RpcError } from "@/lib/protocols/mcp/messages";

export const HEADER_MISMATCH = -32020;
const SESSION_NOT_FOUND = -32001;

/** A JSON-RPC error of the gateway's own. `status` is the HTTP status, where MCP prescribes one. */
export class Refusal extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly status = 200,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export const invalidParams = (message: string): Refusal => new Refusal(INVALID_PARAMS, message);

export const sessionEnded = (): Refusal =>
  new Refusal(SESSION_NOT_FOUND, "This session has ended. Connect again to start a new one.", 404);

/** The details can tell of private addresses and credentials, so they go to the log. */
function describeFailure(failure: AgentFailure): string {
  log.warn({ err: failure }, "a tool server failed");
  return failure.reason === "unauthorized"
    ? "The tool server refused Taskbay's credential. An administrator can replace it."
    : "Taskbay got no usable answer from the tool server. An administrator can test the connection on its page.";
}

export function toRpcError(error: unknown): RpcError {
  if (error instanceof Refusal) return { code: error.code, message: error.message, data: error.data };
  if (error instanceof AgentFailure) return { code: INTERNAL_ERROR, message: describeFailure(error) };
  const { status, detail } = toProblem(error);
  return { code: status === 400 ? INVALID_PARAMS : INTERNAL_ERROR, message: detail };
}

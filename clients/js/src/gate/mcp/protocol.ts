export type JsonObject = Record<string, unknown>;
export type RequestId = string | number;

/** The `result` or the `error` of a response, under that name. */
export type Reply = JsonObject;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

/** The protocol's own keys in `_meta` begin with this. */
export const META_PREFIX = "io.modelcontextprotocol/";

export const isRequestId = (id: unknown): id is RequestId => typeof id === "string" || typeof id === "number";

export const errorReply = (code: number, message: string): Reply => ({ error: { code, message } });

/** Is answered as an error of the protocol, where any other error is answered as a tool's. */
export class ProtocolError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export const pickKeys = (object: JsonObject, isKept: (key: string) => boolean): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => isKept(key)));

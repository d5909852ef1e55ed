import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/client";
import type { JsonObject } from "@/lib/platform/json";

/**
 * MCP has two eras. A legacy client opens a session with `initialize`. A modern client has no session, and says who it
 * is in an envelope on each request.
 */

export const MODERN_REVISION = "2026-07-28";
export const LATEST_LEGACY_REVISION = "2025-11-25";
export const LEGACY_REVISIONS = [LATEST_LEGACY_REVISION, "2025-06-18", "2025-03-26"];

export interface Eras {
  legacy: boolean;
  modern: boolean;
}

/** What a client says about itself. */
export interface Introduction {
  clientInfo?: JsonObject;
  capabilities: JsonObject;
}

export const TASKBAY_AS_CLIENT = { name: "taskbay", version: "1" };

export function envelopeOf({ clientInfo, capabilities }: Introduction): JsonObject {
  return {
    [PROTOCOL_VERSION_META_KEY]: MODERN_REVISION,
    [CLIENT_INFO_META_KEY]: clientInfo,
    [CLIENT_CAPABILITIES_META_KEY]: capabilities,
  };
}

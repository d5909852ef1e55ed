import type { Client } from "./client";

export interface ClientTraits {
  /** How long a held call is kept open: a little under the time for which the client waits. */
  waitSeconds: number;
  /** Whether it keeps a result's text from its model when there is `structuredContent` too. */
  showsOnlyStructure: boolean;
  /** Whether it opens a legacy session when `server/discover` is refused. */
  fallsBackToLegacy: boolean;
}

const KNOWN = new Map<unknown, ClientTraits>([
  ["claude-code", { waitSeconds: 840, showsOnlyStructure: true, fallsBackToLegacy: true }],
  ["codex-mcp-client", { waitSeconds: 270, showsOnlyStructure: true, fallsBackToLegacy: false }],
  ["gemini-cli-mcp-client", { waitSeconds: 540, showsOnlyStructure: false, fallsBackToLegacy: false }],
]);

/** The SDKs give up after a minute. */
const OTHERS: ClientTraits = { waitSeconds: 45, showsOnlyStructure: false, fallsBackToLegacy: false };

export const traitsOf = ({ clientInfo }: Client): ClientTraits => KNOWN.get(clientInfo?.name) ?? OTHERS;

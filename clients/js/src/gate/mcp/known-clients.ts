export interface ClientTraits {
  /** A little less than the time after which it gives up on a call. */
  waitSeconds: number;
  /** It hides a result's text from the model if there is `structuredContent`. */
  showsOnlyStructuredContent: boolean;
}

const SDK_CLIENT: ClientTraits = { waitSeconds: 45, showsOnlyStructuredContent: false };
const KNOWN_CLIENTS = new Map<unknown, ClientTraits>([
  ["claude-code", { waitSeconds: 840, showsOnlyStructuredContent: true }],
  ["codex-mcp-client", { waitSeconds: 270, showsOnlyStructuredContent: true }],
  ["gemini-cli-mcp-client", { waitSeconds: 540, showsOnlyStructuredContent: false }],
]);

/** By the name in its `clientInfo`. */
export const traitsOf = (name: unknown): ClientTraits => KNOWN_CLIENTS.get(name) ?? SDK_CLIENT;

import path from "node:path";
import { serveIsolated } from "./isolated";

export const MCP_PROGRAMS = path.join(import.meta.dirname, "../mcp/node_modules/.bin");

async function serve(command) {
  const { origin, stop } = await serveIsolated(command, { env: {} });
  return { url: `${origin}/mcp`, stop };
}

export const startEverythingServer = () =>
  serve((port) => ["env", `PORT=${port}`, `${MCP_PROGRAMS}/mcp-server-everything`, "streamableHttp"]);

/** It speaks only stdio, so mcp-proxy puts it on HTTP. */
export const startFilesystemServer = (folder) =>
  serve((port) => [
    ...[`${MCP_PROGRAMS}/mcp-proxy`, "--host", "127.0.0.1", "--port", `${port}`, "--"],
    ...[`${MCP_PROGRAMS}/mcp-server-filesystem`, folder],
  ]);

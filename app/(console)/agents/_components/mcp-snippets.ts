import type { Step } from "./snippets";

/** What to paste into an MCP client, so that it reaches a tool server through Taskbay's gateway. */

export const MCP_CLIENTS = {
  "claude-code": "Claude Code",
  codex: "Codex",
  "gemini-cli": "Gemini CLI",
  cursor: "Cursor",
  "vs-code": "VS Code",
  other: "Another client",
};
export type McpClient = keyof typeof MCP_CLIENTS;

export const isMcpClient = (word = ""): word is McpClient => Object.hasOwn(MCP_CLIENTS, word);

export interface Gateway {
  /** The tool server's name in Taskbay. */
  name: string;
  url: string;
  token: string;
}

/** Clients put this in front of each tool's name, which has room for 64 characters. It is safe in a shell and in TOML. */
export function nameInClient(name: string): string {
  const words =
    name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const short = words.join("-").slice(0, 20).replace(/-$/, "");
  return /^[a-z]/.test(short) ? short : ["tools", short].filter(Boolean).join("-");
}

export function mcpStepsFor(client: McpClient, { name, url, token }: Gateway): Step[] {
  const key = nameInClient(name);
  const headers = { Authorization: `Bearer ${token}` };
  const settings = (value: object): Step["code"] => ({
    label: "Settings",
    text: JSON.stringify(value, null, 2),
  });
  const addWith = (program: string): Step => ({
    text: "Run this in a terminal.",
    code: {
      label: "Command",
      text: `${program} mcp add --scope user --transport http ${key} "${url}" \\\n  --header "Authorization: Bearer ${token}"`,
    },
  });
  const useIt = {
    text: `Start a new session of ${MCP_CLIENTS[client]}, and ask it to use one of the tools.`,
  };
  switch (client) {
    case "claude-code":
      return [addWith("claude"), useIt];
    case "gemini-cli":
      return [addWith("gemini"), useIt];
    case "codex":
      return [
        {
          text: "Add this to `~/.codex/config.toml`.",
          code: {
            label: "Settings",
            text: `[mcp_servers.${key}]\nurl = "${url}"\nhttp_headers = { Authorization = "Bearer ${token}" }`,
          },
        },
        useIt,
      ];
    case "cursor":
      return [
        {
          text: "Add this to `~/.cursor/mcp.json`. A project's own file could be committed with the token in it.",
          code: settings({ mcpServers: { [key]: { url, headers } } }),
        },
        useIt,
      ];
    case "vs-code":
      return [
        {
          text: "Run the command `MCP: Open User Configuration`, and add this. A project's own file could be committed with the token in it.",
          code: settings({ servers: { [key]: { type: "http", url, headers } } }),
        },
        useIt,
      ];
    case "other":
      return [
        {
          text: "Add a server with the transport Streamable HTTP, this address and this header.",
          code: { label: "Address and header", text: `${url}\nAuthorization: Bearer ${token}` },
        },
      ];
  }
}

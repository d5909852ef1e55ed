"use client";

import { type ReactNode, useState } from "react";
import { SelectField } from "@/app/_ui/fields";
import { isMcpClient, MCP_CLIENTS, type McpClient, mcpStepsFor } from "./mcp-snippets";
import { TokenSteps } from "./token-steps";

export function McpClientSteps({
  agentId,
  name,
  url,
}: Record<"agentId" | "name" | "url", string>): ReactNode {
  const [client, setClient] = useState<McpClient>("claude-code");
  return (
    <TokenSteps
      agentId={agentId}
      hint="It can call this server's tools in your name, and can never approve."
      picker={
        <SelectField
          label="Show them for"
          value={client}
          onChange={({ target }) => isMcpClient(target.value) && setClient(target.value)}
          options={Object.entries(MCP_CLIENTS)}
        />
      }
      stepsWith={(token) => mcpStepsFor(client, { name, url, token })}
    />
  );
}

"use client";

import { type ReactNode, useState } from "react";
import { SelectField } from "@/app/_ui/fields";
import type { Step } from "./snippets";
import { TokenSteps } from "./token-steps";

function javascriptSteps(url: string, token: string): Step[] {
  const text = `import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from "@a2a-js/sdk/client";

const authorization = "Bearer ${token}";
const fetchImpl = (url, init) => fetch(url, { ...init, headers: { ...init?.headers, authorization } });
const client = await new ClientFactory({
  cardResolver: new DefaultAgentCardResolver({ fetchImpl }),
  transports: [new JsonRpcTransportFactory({ fetchImpl })],
}).createFromUrl("${url}");

const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text: "Hello" }] };
console.dir(await client.sendMessage(SendMessageRequest.fromJSON({ message })), { depth: null });`;
  return [
    {
      text: "Run `npm install @a2a-js/sdk`, save this as `hello.mjs`, and run `node hello.mjs`. The card needs the token too.",
      code: { label: "Example", text },
    },
  ];
}

function curlSteps(url: string, token: string): Step[] {
  const text = `curl "${url}" \\
  -H "Authorization: Bearer ${token}" \\
  -H "Content-Type: application/json" \\
  -d '{"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message":
    {"messageId": "hello-1", "role": "ROLE_USER", "parts": [{"text": "Hello"}]}}}'`;
  return [
    {
      text: "Run this in a terminal. It waits until the agent asks a question or finishes.",
      code: { label: "Command", text },
    },
    { text: "Give each new message its own `messageId`. One that is repeated is sent only once." },
  ];
}

export function A2aSnippets({ agentId, url }: { agentId: string; url: string }): ReactNode {
  const [program, setProgram] = useState("javascript");
  return (
    <TokenSteps
      agentId={agentId}
      hint="It can run tasks on this agent in your name, and can never approve."
      picker={
        <SelectField
          label="Show them for"
          value={program}
          onChange={({ target }) => setProgram(target.value)}
          options={[
            ["javascript", "JavaScript"],
            ["curl", "curl"],
          ]}
        />
      }
      stepsWith={(token) => (program === "curl" ? curlSteps : javascriptSteps)(url, token)}
    />
  );
}

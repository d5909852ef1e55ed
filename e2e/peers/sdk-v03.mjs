// @a2a-js/sdk 0.3 over JSON-RPC and REST. "approve" pauses, "slow" streams five chunks, anything else is echoed.
// STREAMING=0 and PUSH=0 turn those off in the card, and GET=0 refuses GetTask.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  A2AError,
  DefaultRequestHandler,
  InMemoryPushNotificationStore,
  InMemoryTaskStore,
} from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { reportPushChanges, serve } from "./serve.mjs";

const CHUNK_INTERVAL_MS = 200;
const SLOW_CHUNKS = ["c0 ", "c1 ", "c2 ", "c3 ", "c4 "];

function cardAt(origin) {
  return {
    name: "sdk-v03",
    description: "scripted peer",
    version: "1",
    protocolVersion: "0.3.0",
    url: `${origin}/rpc`,
    preferredTransport: "JSONRPC",
    additionalInterfaces: [{ url: `${origin}/rest`, transport: "HTTP+JSON" }],
    capabilities: { streaming: process.env.STREAMING !== "0", pushNotifications: process.env.PUSH !== "0" },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "refund", name: "refund", description: "refunds an order", tags: ["demo"] }],
  };
}

function agentMessage(ids, text) {
  return { kind: "message", ...ids, messageId: randomUUID(), role: "agent", parts: [{ kind: "text", text }] };
}

function openTurn(bus, ids) {
  return {
    canceled: false,
    status(state, text) {
      const status = { state, timestamp: new Date().toISOString(), message: text && agentMessage(ids, text) };
      bus.publish({ kind: "status-update", ...ids, status, final: state !== "working" });
    },
    output(text, { append = false, lastChunk = true } = {}) {
      const artifact = { artifactId: "out", parts: [{ kind: "text", text }] };
      bus.publish({ kind: "artifact-update", ...ids, artifact, append, lastChunk });
    },
  };
}

async function streamSlowly(turn) {
  for (const [index, text] of SLOW_CHUNKS.entries()) {
    await sleep(CHUNK_INTERVAL_MS);
    if (turn.canceled) return;
    turn.output(text, { append: index > 0, lastChunk: index === SLOW_CHUNKS.length - 1 });
  }
  turn.status("completed");
}

const latestTurns = new Map();

const executor = {
  async execute({ taskId, contextId, userMessage, task }, bus) {
    console.log("MESSAGE", userMessage.messageId);
    const text = userMessage.parts.map((part) => part.text ?? "").join("");
    const turn = openTurn(bus, { taskId, contextId });
    latestTurns.set(taskId, turn);

    if (!task) {
      bus.publish({
        kind: "task",
        id: taskId,
        contextId,
        status: { state: "submitted" },
        history: [userMessage],
      });
    }
    turn.status("working");
    if (!task && text.includes("approve")) return turn.status("input-required", "Refund order A-17?");

    if (task) console.log("TOOL_RAN", text);
    if (text.includes("slow")) return streamSlowly(turn);
    turn.output(`echo: ${text}`);
    turn.status("completed");
  },

  async cancelTask(taskId) {
    const turn = latestTurns.get(taskId);
    turn.canceled = true;
    turn.status("canceled");
  },
};

await serve((origin) => {
  const pushStore = new InMemoryPushNotificationStore();
  const requestHandler = new DefaultRequestHandler(
    cardAt(origin),
    new InMemoryTaskStore(),
    executor,
    undefined,
    pushStore,
  );
  reportPushChanges(pushStore);
  if (process.env.GET === "0")
    requestHandler.getTask = () => Promise.reject(A2AError.unsupportedOperation("tasks/get"));
  const transport = { requestHandler, userBuilder: UserBuilder.noAuthentication };
  return express()
    .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }))
    .use("/rpc", jsonRpcHandler(transport))
    .use("/rest", restHandler(transport));
});

// @a2a-js/sdk 1.3 over JSON-RPC and REST, speaking both A2A 1.0 and 0.3. The scripts are in scripts.mjs.
// STREAMING=0 and PUSH=0 turn those off in the card, and GET=0 refuses GetTask. GRPC=1 adds a gRPC port.
// TENANT=x puts that tenant on the 1.0 interfaces.
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { createLegacyAwarePushNotificationSender } from "@a2a-js/sdk/compat/v0_3/server";
import { UnsupportedOperationError } from "@a2a-js/sdk/errors";
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryPushNotificationStore,
  InMemoryTaskStore,
} from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { reportPushChanges, serve } from "../../peers/serve.mjs";
import { resumeTask, startTask, textOf } from "./scripts.mjs";

function cardAt(origin, grpcPort) {
  const bindings = [
    { url: `${origin}/rpc`, protocolBinding: "JSONRPC" },
    { url: `${origin}/rest`, protocolBinding: "HTTP+JSON" },
  ];
  return AgentCard.fromJSON({
    name: "sdk-v1",
    description: "scripted peer",
    version: "1",
    supportedInterfaces: [
      ...bindings.map((binding) => ({ ...binding, protocolVersion: "1.0", tenant: process.env.TENANT })),
      ...bindings.map((binding) => ({ ...binding, protocolVersion: "0.3" })),
      ...(grpcPort
        ? [{ url: `127.0.0.1:${grpcPort}`, protocolBinding: "GRPC", protocolVersion: "1.0" }]
        : []),
    ],
    capabilities: { streaming: process.env.STREAMING !== "0", pushNotifications: process.env.PUSH !== "0" },
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "refund", name: "refund", description: "refunds an order", tags: ["demo"] }],
  });
}

function agentMessage(ids, text) {
  return { ...ids, messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] };
}

function submittedTask({ taskId, contextId, userMessage }) {
  const status = { state: "TASK_STATE_SUBMITTED", timestamp: new Date().toISOString() };
  return { ...Task.fromJSON({ id: taskId, contextId, status }), history: [userMessage] };
}

function openTurn(bus, ids) {
  const cancellation = new AbortController();
  return {
    signal: cancellation.signal,
    status(state, text) {
      const status = {
        state: `TASK_STATE_${state}`,
        timestamp: new Date().toISOString(),
        message: text && agentMessage(ids, text),
      };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...ids, status })));
    },
    artifact(artifact, { append = false, lastChunk = true } = {}) {
      const update = TaskArtifactUpdateEvent.fromJSON({ ...ids, artifact, append, lastChunk });
      bus.publish(AgentEvent.artifactUpdate(update));
    },
    cancel() {
      cancellation.abort();
      this.status("CANCELED");
    },
  };
}

const latestTurns = new Map();

const executor = {
  async execute(request, bus) {
    const { taskId, contextId, userMessage, task } = request;
    console.log("MESSAGE", userMessage.messageId);
    console.log("TENANT", request.context.tenant ?? "");

    const text = textOf(userMessage);
    if (!task && text.includes("direct")) {
      bus.publish(AgentEvent.message(Message.fromJSON(agentMessage({ contextId }, `direct: ${text}`))));
      return;
    }

    const turn = openTurn(bus, { taskId, contextId });
    latestTurns.set(taskId, turn);
    bus.publish(AgentEvent.task(task ?? submittedTask(request)));
    turn.status("WORKING");
    try {
      await (task ? resumeTask(turn, userMessage, task) : startTask(turn, userMessage));
    } catch (error) {
      if (!turn.signal.aborted) throw error;
    }
  },

  async cancelTask(taskId) {
    latestTurns.get(taskId).cancel();
  },
};

async function openGrpcPort() {
  const { Server, ServerCredentials } = await import("@grpc/grpc-js");
  const { A2AService, grpcService } = await import("@a2a-js/sdk/server/grpc");
  const server = new Server();
  return {
    port: await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure()),
    serve: (transport) => server.addService(A2AService, grpcService(transport)),
  };
}

await serve(async (origin) => {
  const grpc = process.env.GRPC === "1" ? await openGrpcPort() : null;
  const pushStore = new InMemoryPushNotificationStore();
  const requestHandler = new DefaultRequestHandler(
    cardAt(origin, grpc?.port),
    new InMemoryTaskStore(),
    executor,
    undefined,
    pushStore,
    createLegacyAwarePushNotificationSender(pushStore),
  );
  reportPushChanges(pushStore);
  if (process.env.GET === "0") requestHandler.getTask = () => Promise.reject(new UnsupportedOperationError());
  const legacyCompat = { enabled: true };
  const transport = { requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat };
  grpc?.serve(transport);
  // The SDK's own body parser stops at 100 kB, which is too little for an attached file.
  const parseBody = express.json({ limit: "50mb", type: ["application/json", "application/a2a+json"] });
  return express()
    .use(
      "/.well-known/agent-card.json",
      agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }),
    )
    .use("/rpc", parseBody, jsonRpcHandler(transport))
    .use("/rest", parseBody, restHandler(transport));
});

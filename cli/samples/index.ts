import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { join } from "node:path";
import { agentCardHandler, jsonRpcHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { echo } from "./agents/echo";
import { refundDesk } from "./agents/refund-desk";
import { releasePlanner } from "./agents/release-planner";
import { roomBooking } from "./agents/room-booking";
import { vendorResearch } from "./agents/vendor-research";
import { cardOf } from "./card";
import { ScriptExecutor } from "./executor";
import { serveOrderTools } from "./order-tools";
import { SampleRequestHandler } from "./request-handler";
import { FileTaskStore } from "./task-store";

const SAMPLES = [vendorResearch, releasePlanner, refundDesk, roomBooking, echo];

const TOOLS_PATH = "/order-tools/mcp";
const HOST = "127.0.0.1";
const DEFAULT_PACE_MS = 150;
// The SDK's own body parser stops at 100 kB, which is too little for an attached file.
const BODY_LIMIT = "50mb";

export interface SampleOptions {
  /** 0 picks a free port. */
  port: number;
  stateDir: string;
  /** The wait before each step of a script, and before each streamed chunk. */
  paceMs?: number;
}

export interface SampleServer {
  port: number;
  cardUrls: string[];
  toolServerUrl: string;
  close(): Promise<void>;
}

export async function serveSamples(options: SampleOptions): Promise<SampleServer> {
  // Listening comes first: if the port is taken, its owner may be running the tasks in this directory.
  const app = express().disable("x-powered-by");
  const server = createServer(app).listen(options.port, HOST);
  await once(server, "listening");
  const port = portOf(server);
  const origin = `http://${HOST}:${port}`;
  const executors: ScriptExecutor[] = [];
  const cardUrls: string[] = [];

  async function close(): Promise<void> {
    for (const executor of executors) executor.stopAll();
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }

  try {
    for (const sample of SAMPLES) {
      const cardPath = `/${sample.slug}/.well-known/agent-card.json`;
      const rpcPath = `/${sample.slug}/rpc`;
      const store = await FileTaskStore.open(join(options.stateDir, sample.slug));
      const executor = new ScriptExecutor(sample.behaviour, options.paceMs ?? DEFAULT_PACE_MS);
      const requestHandler = new SampleRequestHandler(cardOf(sample, origin + rpcPath), store, executor);
      app.use(cardPath, agentCardHandler({ agentCardProvider: requestHandler }));
      app.use(
        rpcPath,
        express.json({ limit: BODY_LIMIT }),
        jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }),
      );
      executors.push(executor);
      cardUrls.push(origin + cardPath);
    }
  } catch (error) {
    await close();
    throw error;
  }
  app.all(TOOLS_PATH, express.text({ type: "*/*", limit: BODY_LIMIT }), serveOrderTools(origin));
  return { port, cardUrls, toolServerUrl: origin + TOOLS_PATH, close };
}

function portOf(server: Server): number {
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no TCP port.");
  return address.port;
}

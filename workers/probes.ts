import { createServer, type IncomingMessage } from "node:http";
import { metrics } from "@/lib/operations/system/metrics";
import { readiness } from "@/lib/operations/system/ready";
import type { Config } from "@/lib/platform/config";
import { TaskbayError } from "@/lib/platform/errors";
import { listenOn } from "@/lib/platform/listen";
import { NotReady, problemResponse, wrongMethod } from "@/lib/platform/problem";

export interface Probes {
  port: number;
  setReady(ready: boolean): void;
  close(): Promise<void>;
}

/** What a worker has in place of a console: the same health and metrics, at the same paths. */
export async function serveProbes({ metricsToken }: Config, port: number, host: string): Promise<Probes> {
  let ready = false;

  async function answer({ method = "", url = "", headers }: IncomingMessage): Promise<Response> {
    if (!["GET", "HEAD"].includes(method)) return wrongMethod(["GET"]);
    switch (url.replace(/\/?(\?.*)?$/, "")) {
      case "/api/health/live":
        return Response.json({ status: "ok" });
      case "/api/health":
        if (ready) return readiness();
        throw new NotReady();
      case "/api/metrics":
        return metrics(metricsToken, headers.authorization ?? null);
      default:
        throw new TaskbayError(
          "not_found",
          "A worker serves /api/health, /api/health/live and /api/metrics.",
        );
    }
  }

  const server = createServer(async (request, response) => {
    const answered = await answer(request).catch(problemResponse);
    response.writeHead(answered.status, Object.fromEntries(answered.headers)).end(await answered.text());
  });
  return {
    port: await listenOn(server, port, host),
    setReady: (value) => void (ready = value),
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

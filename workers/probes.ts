import { createServer, type IncomingMessage } from "node:http";
import { metrics } from "@/lib/operations/system/metrics";
import { readiness } from "@/lib/operations/system/ready";
import type { Config } from "@/lib/platform/config";
import { TaskbayError } from "@/lib/platform/errors";
import { listenOn } from "@/lib/platform/listen";
import { NotReady, PROBLEM_TYPE, toProblem } from "@/lib/platform/problem";

export interface Probes {
  port: number;
  setReady(ready: boolean): void;
  close(): Promise<void>;
}

/** What a worker has in place of a console: the same health and metrics, at the same paths. */
export async function serveProbes({ metricsToken }: Config, port: number, host: string): Promise<Probes> {
  let ready = false;

  async function answer({ method = "", url = "", headers }: IncomingMessage): Promise<Response> {
    if (!["GET", "HEAD"].includes(method))
      throw new TaskbayError("method_not_allowed", "This route takes GET.");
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
    const answered = await answer(request).catch(refusal);
    response.writeHead(answered.status, Object.fromEntries(answered.headers)).end(await answered.text());
  });
  return {
    port: await listenOn(server, port, host),
    setReady: (value) => void (ready = value),
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

const REFUSAL_HEADERS: Record<number, Record<string, string>> = {
  401: { "www-authenticate": "Bearer" },
  405: { allow: "GET" },
};

function refusal(error: unknown): Response {
  const problem = toProblem(error);
  const headers = { "content-type": PROBLEM_TYPE, ...REFUSAL_HEADERS[problem.status] };
  return Response.json(problem, { status: problem.status, headers });
}

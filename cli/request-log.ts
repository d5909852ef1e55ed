import type { IncomingMessage, ServerResponse } from "node:http";
import { newId } from "@/lib/platform/ids";
import { log } from "@/lib/platform/log";
import { currentTrace, inTrace, outsideTrace } from "@/lib/platform/trace";

/** A proxy's ID is kept, so that its log and ours can be laid side by side. */
const REQUEST_ID = /^[\w.:=+/-]{1,128}$/;

/** Runs `work` with a request ID and a trace, tells the caller both, and logs the request when it ends. */
export function traceRequest(request: IncomingMessage, response: ServerResponse, work: () => void): void {
  const { method = "GET", url = "", headers } = request;
  const given = String(headers["x-request-id"] ?? "");
  const requestId = REQUEST_ID.test(given) ? given : newId();
  const began = performance.now();

  inTrace(headers.traceparent, { requestId }, () => {
    const traceId = currentTrace()?.traceId ?? "";
    response.setHeader("x-request-id", requestId).setHeader("x-trace-id", traceId);
    response.once("close", () => {
      // A query holds what people search for and a provider's codes, and an invitation's path is its secret.
      const path = url.replace(/\?.*/, "").replace(/^\/+join\/.*/, "/join/…");
      const status = response.headersSent ? response.statusCode : null;
      const routine = ["GET", "HEAD"].includes(method) || process.stderr.isTTY;
      const ms = Math.round(performance.now() - began);
      outsideTrace(() =>
        log[routine ? "debug" : "info"]({ traceId, requestId, method, path, status, ms }, "request"),
      );
    });
    work();
  });
}

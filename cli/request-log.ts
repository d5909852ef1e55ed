import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import type { Config } from "@/lib/platform/config";
import { newId } from "@/lib/platform/ids";
import { log } from "@/lib/platform/log";
import { currentTrace, inTrace, outsideTrace } from "@/lib/platform/trace";
import { isRead, rawPath } from "./request-checks";

/** A proxy's ID is kept, so that its log and ours can be laid side by side. */
const REQUEST_ID = /^[\w.:=+/-]{1,128}$/;

/** Every secret that Taskbay makes is this long or longer. An ID is shorter, and a file's digest is no secret. */
const LIKE_A_SECRET = /(?<![\w-])(?![0-9a-f]{64}(?![\w-]))[\w-]{40,}/g;

/**
 * A query holds what people search for, a provider's codes and the local key. An invitation's path is its secret, and
 * a link that was mangled on its way can put any secret into the path.
 */
function pathToLog(request: IncomingMessage, localKey: string | null): string {
  const path = unescape(rawPath(request));
  return (localKey ? path.replaceAll(localKey, "…") : path)
    .replace(/(\/join\/|[?#]).*/is, "$1…")
    .replace(LIKE_A_SECRET, "…");
}

/** Runs `work` with a request ID and a trace, tells the caller both, and logs the request when it ends. */
export function traceRequest(
  { localKey }: Config,
  request: IncomingMessage,
  response: ServerResponse,
  work: () => void,
): void {
  const { method = "GET", headers } = request;
  const given = String(headers["x-request-id"] ?? "");
  const requestId = REQUEST_ID.test(given) ? given : newId();
  const began = performance.now();

  inTrace(headers.traceparent, { requestId }, () => {
    const traceId = currentTrace()?.traceId ?? "";
    response.setHeader("x-request-id", requestId).setHeader("x-trace-id", traceId);
    response.once("close", () => {
      const path = pathToLog(request, localKey);
      const status = response.headersSent ? response.statusCode : null;
      const routine = isRead(request) || process.stderr.isTTY;
      const ms = Math.round(performance.now() - began);
      outsideTrace(() =>
        log[routine ? "debug" : "info"]({ traceId, requestId, method, path, status, ms }, "request"),
      );
    });
    work();
  });
}

import { request } from "node:http";
import { pipeline } from "node:stream";
import { serveLoopback } from "./loopback";

/**
 * Passes each request to the next of `origins` in turn, with `headers` added. A test may change `origins`, and requests
 * wait for one that is a promise.
 */
export async function startBalancer(origins, headers = {}) {
  let turn = 0;
  const server = await serveLoopback(async (incoming, outgoing) => {
    const origin = await origins[turn++ % origins.length];
    if (outgoing.destroyed) return;
    const options = { method: incoming.method, headers: { ...incoming.headers, ...headers }, agent: false };
    const onward = request(origin + incoming.url, options, (answer) => {
      const { connection: _, ...kept } = answer.headers;
      outgoing.writeHead(answer.statusCode, kept).flushHeaders();
      pipeline(answer, outgoing, () => {});
    });
    onward.on("error", () => outgoing.destroy());
    outgoing.once("close", () => onward.destroy());
    incoming.pipe(onward);
  });
  return { ...server, origins };
}

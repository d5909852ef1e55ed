import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

/** Passes each connection to the address `from` on to the address `to`. */
export async function relay(from, to) {
  // A broken connection closes both sides, which is all that either needs to know.
  const server = createServer((socket) => pipeline(socket, connect(to), socket, () => {}));
  await once(server.listen(from), "listening");
  return server;
}

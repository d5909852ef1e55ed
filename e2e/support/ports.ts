import { once } from "node:events";
import { createServer } from "node:net";

// Below the range from which the system picks, and a block for each test process. So a port that a test
// has closed stays closed, where a picked one could go to another test's server meanwhile.
const BLOCK = 500;
const worker = Number(process.env.VITEST_POOL_ID ?? process.env.TEST_PARALLEL_INDEX ?? 0);
const first = 10_000 + ((process.ppid * 4 + worker) % 44) * BLOCK;
let handedOut = 0;

/** Listens on a loopback port that nothing else will be given, and returns it. */
export async function listenOnOwnPort(server) {
  for (;;) {
    const port = first + (handedOut++ % BLOCK);
    try {
      await once(server.listen(port, "127.0.0.1"), "listening");
      return port;
    } catch (error) {
      if (error.code !== "EADDRINUSE") throw error;
    }
  }
}

/** A loopback port that nothing listens on. */
export async function freePort() {
  const server = createServer();
  const port = await listenOnOwnPort(server);
  await once(server.close(), "close");
  return port;
}

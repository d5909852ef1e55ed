import { once } from "node:events";
import type { Server } from "node:net";
import { cannotStart, messageOf, systemCodeOf } from "./errors";

/** Takes the `--port` of a command, and returns the one that the server got: 0 picks a free one. */
export async function listenOn(server: Server, port: number, host: string): Promise<number> {
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    const reason =
      systemCodeOf(cause) === "EADDRINUSE"
        ? "it is already in use. Stop what uses it, or choose another with --port."
        : messageOf(cause);
    throw cannotStart(`Cannot listen on port ${port} of ${host}: ${reason}`, { cause });
  });
  const address = server.address();
  return typeof address === "object" && address ? address.port : port;
}

import { connect } from "node:net";
import path from "node:path";
import type pg from "pg";
import { CANCELED } from "../outage";

/** How long the server has to act on a cancel, before it is taken to hang. */
const CANCEL_MS = 5000;
const CANCEL_REQUEST_CODE = 80877102;

/**
 * Cancels a statement that takes longer than `limitMs()`, and drops the connection if that does not end it.
 * PostgreSQL's own `statement_timeout` would have to be set anew for each statement behind PgBouncer, and is no
 * help when the server hangs.
 */
export function limitStatements(client: pg.Client, limitMs: () => number | null): void {
  const query = client.query;
  const limited = (...args: unknown[]): unknown => {
    const [result, ms]: [unknown, number | null] = [Reflect.apply(query, client, args), limitMs()];
    if (ms === null || !(result instanceof Promise)) return result;
    let cancelled = false;
    let timer = setTimeout(() => {
      cancelled = true;
      cancelStatement(client);
      timer = setTimeout(() => client.connection.stream.destroy(), CANCEL_MS);
    }, ms);
    // A commit that is cancelled while it waits for a standby succeeds, although a failover would lose it.
    return result
      .then((answer: unknown) =>
        cancelled
          ? Promise.reject(Object.assign(new Error("The statement took too long."), { code: CANCELED }))
          : answer,
      )
      .finally(() => clearTimeout(timer));
  };
  Object.assign(client, { query: limited });
}

/** The protocol's CancelRequest, which a pooler passes on to the right server process. */
function cancelStatement(client: pg.Client): void {
  const { host, port } = client;
  const request = Buffer.alloc(16);
  const [processId, secretKey] = [Reflect.get(client, "processID"), Reflect.get(client, "secretKey")];
  const fields = [request.length, CANCEL_REQUEST_CODE, processId, secretKey];
  fields.forEach((value, at) => request.writeInt32BE(value, 4 * at));
  const socket = host.startsWith("/") ? connect(path.join(host, `.s.PGSQL.${port}`)) : connect(port, host);
  socket.setTimeout(CANCEL_MS, () => socket.destroy());
  socket
    .on("error", () => null)
    .resume()
    .write(request);
}

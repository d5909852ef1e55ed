import { once } from "node:events";
import { createServer } from "node:http";

/** Listens before building the app, because a card has to name the port that the OS picked. */
export async function serve(buildApp, cardPath = "/.well-known/agent-card.json") {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  server.on("request", await buildApp(origin));
  console.log(`ready ${origin}${cardPath}`);
}

/** Prints `PUSH save TASK` and `PUSH delete TASK` as an SDK's store of push registrations changes. */
export function reportPushChanges(store) {
  for (const change of ["save", "delete"]) {
    const make = store[change].bind(store);
    store[change] = (taskId, ...rest) =>
      make(taskId, ...rest).then(() => console.log("PUSH", change, taskId));
  }
}

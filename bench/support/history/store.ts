import path from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { startAgents } from "../agent";
import { connect } from "../tasks";
import { AGENTS } from "./company";
import { fill } from "./fill";
import { liveModels } from "./models";

/** The console on a store of `size` tasks. `prepare` may query it first, which PGlite allows no second process. */
export async function serveHistory(stage, kind, size, prepare) {
  const store = await stage.store(kind);
  const [taskbay, agents] = await Promise.all([stage.taskbay(store), startAgents(stage)]);
  await connect(taskbay, agents, AGENTS - 1);
  const modelIds = await liveModels(taskbay);
  await Promise.all([taskbay.web.stop(), taskbay.worker.stop()]);

  const pglite = !store.pool && new PGlite(path.join(store.settings.A2A_DATA_DIR, "pglite"));
  const run = (statements) => (pglite ? pglite.exec(statements) : store.pool.query(statements));
  const query = async (statements) => [await run(statements)].flat().at(-1).rows;
  const prepared = await fill({ query, connections: pglite ? 1 : 2 }, size, modelIds)
    .then(() => prepare(query))
    .finally(() => pglite && pglite.close());

  return { url: (await stage.web(store)).url, prepared };
}

import { startAgents } from "./agent";
import { connect } from "./tasks";

/** An empty Taskbay, with some agents connected. */
export async function startRig(stage, database = "postgres", agentCount = 1) {
  const store = await stage.store(database);
  const [taskbay, agents] = await Promise.all([stage.taskbay(store), startAgents(stage)]);
  return { store, taskbay, agents, agentIds: await connect(taskbay, agents, agentCount) };
}

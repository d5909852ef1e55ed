import "server-only";
import { allAgents } from "@/lib/agents";
import { currentActor } from "../../_server/actor";

/** For a setting that is about one agent or all. */
export async function agentOptions(): Promise<[id: string, name: string][]> {
  const agents = await allAgents(await currentActor());
  return [
    ["", "All agents"],
    ...agents.filter(({ card }) => card).map(({ id, name }): [string, string] => [id, name]),
  ];
}

import "server-only";
import { named, type Option } from "@/app/_ui/fields";
import { allAgents } from "@/lib/agents";
import { currentActor } from "../../_server/actor";

/** For a setting that is about one agent or all. */
export async function agentOptions(): Promise<Option[]> {
  const agents = await allAgents(await currentActor());
  return [["", "All agents"], ...named(agents.filter(({ card }) => card))];
}

import type { ReactNode } from "react";
import { named, type Option, SelectField } from "@/app/_ui/fields";
import { allAgents } from "@/lib/agents";
import { currentActor } from "../../_server/actor";

/** For a setting that is about one agent or all. */
export async function AgentField({ agentId }: { agentId?: string | null }): Promise<ReactNode> {
  const agents = await allAgents(await currentActor());
  const options: Option[] = [
    ["", "All agents"],
    ...named(agents.filter(({ card, protocol }) => card || protocol !== "a2a")),
  ];
  return <SelectField label="For" name="agentId" defaultValue={agentId ?? ""} options={options} />;
}

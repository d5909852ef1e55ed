import { FlaskConical, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ActionButton } from "@/app/_ui/action-form";
import { ButtonLink, WideLabel } from "@/app/_ui/button";
import { type Option } from "@/app/_ui/fields";
import { FilterForm } from "@/app/_ui/filter-form";
import { NoMatch } from "@/app/_ui/no-match";
import { PageBody, PageHeader } from "@/app/_ui/panes";
import { optionsOf } from "@/app/_ui/status";
import { isAdministrator } from "@/lib/access";
import { allAgents } from "@/lib/agents";
import { workloadByAgent } from "@/lib/tasks";
import { UnacceptedTools } from "../../_components/unaccepted-tools";
import { Welcome } from "../../_components/welcome";
import { readPage } from "../../_server/reading";
import { AgentTable } from "../_components/agent-table";
import { hasHealth, HEALTH_LOOKS } from "../_components/looks";
import { startSamplesAction } from "../actions";

const HEALTH_OPTIONS: Option[] = [["", "Any health"], ...optionsOf(HEALTH_LOOKS)];

export default async function AgentsPage(props: PageProps<"/agents">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const agents = await allAgents(actor);
  if (agents.length === 0) return <Welcome />;

  const manages = isAdministrator(actor);
  const { q = "", health } = params;
  const workload = new Map((await workloadByAgent(actor)).map((line) => [line.agentId, line]));
  const lines = agents
    .filter(
      (agent) =>
        `${agent.name} ${agent.cardUrl || (agent.endpointUrl ?? "")}`
          .toLowerCase()
          .includes(q.trim().toLowerCase()) &&
        (!health || (hasHealth(agent) && agent.health === health)),
    )
    .map(({ card, ...agent }) => ({ open: 0, waiting: 0, ...workload.get(agent.id), ...agent }));

  return (
    <>
      <PageHeader title="Agents">
        {manages && !agents.some(({ sample }) => sample) && (
          <ActionButton action={startSamplesAction} floating look="quiet">
            <FlaskConical />
            <WideLabel>Start the sample agents</WideLabel>
          </ActionButton>
        )}
        {manages && (
          <ButtonLink href="/agents/new" look="primary">
            <Plus />
            Connect an agent
          </ButtonLink>
        )}
      </PageHeader>
      <PageBody>
        <UnacceptedTools />
        <FilterForm
          search="Filter by name or address"
          choices={
            agents.some(hasHealth) ? [{ name: "health", label: "Health", options: HEALTH_OPTIONS }] : []
          }
        />
        {lines.length > 0 ? <AgentTable agents={lines} /> : <NoMatch href="/agents" />}
      </PageBody>
    </>
  );
}

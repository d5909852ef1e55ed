import type { ReactNode } from "react";
import { PageBody, PageHeader } from "@/app/_ui/panes";
import { getAgent } from "@/lib/agents";
import { orNotFound, readPage } from "../../../_server/reading";
import { StartingRules } from "../../_components/starting-rules";

export default async function StartingRulesPage(props: PageProps<"/agents/[id]/rules">): Promise<ReactNode> {
  const { actor, id } = await readPage(props);
  const agent = await orNotFound(getAgent(actor, id));
  return (
    <>
      <PageHeader
        title="Starting rules"
        parent={{ href: `/agents/${agent.id}`, label: agent.name }}
        parentOnPhone
      />
      <PageBody narrow>
        <StartingRules agentId={agent.id} />
      </PageBody>
    </>
  );
}

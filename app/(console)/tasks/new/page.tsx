import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { Empty, PageBody, PageHeader } from "@/app/_ui/panes";
import { allAgents } from "@/lib/agents";
import { newId } from "@/lib/platform/ids";
import { readPage } from "../../_server/reading";
import { NewTaskForm } from "../_components/new-task-form";

export default async function NewTaskPage(props: PageProps<"/tasks/new">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const agents = (await allAgents(actor)).flatMap(
    ({ id, name, sample, enabled, card, route, operable, operableSkills }) => {
      if (!enabled || !card || !route || !operable) return [];
      const skills = card.skills.filter((skill) => operableSkills?.includes(skill.id) ?? true);
      const tenant = route.version === "1.0" ? route.tenant : null;
      return [
        { id, name, sample, skills, needsSkill: operableSkills !== null, tenant, startForm: card.startForm },
      ];
    },
  );
  return (
    <>
      <PageHeader title="New task" parent={{ href: "/tasks", label: "Tasks" }} />
      <PageBody narrow>
        {agents.length > 0 ? (
          <NewTaskForm agents={agents} firstAgentId={params.agentId} firstKey={newId()} />
        ) : (
          <Empty
            icon={Bot}
            title="No agent can take a task"
            text="You need access to operate an A2A agent that is enabled. Coding agents and your own programs take no tasks: they only ask for approval."
          >
            <ButtonLink href="/agents">Go to agents</ButtonLink>
          </Empty>
        )}
      </PageBody>
    </>
  );
}

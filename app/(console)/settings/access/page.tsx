import { Bot } from "lucide-react";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { Chip } from "@/app/_ui/chip";
import { named, type Option } from "@/app/_ui/fields";
import { FilterForm } from "@/app/_ui/filter-form";
import { Notice } from "@/app/_ui/notice";
import { Empty, Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { listGrants, listReach, type MemberWithAccess } from "@/lib/access";
import { allAgents } from "@/lib/agents";
import { SKILL_ROUTING } from "@/lib/protocols/a2a/extensions";
import { ROLE_WORDS } from "../../_components/roles";
import { currentActor } from "../../_server/actor";
import { orNotFound, pageAt, readParams, type SearchParams } from "../../_server/reading";
import { GrantRows, holderOf, termsOf } from "../_components/grants";
import { GrantForm } from "./_components/grant-form";

export default async function AccessPage({
  searchParams,
}: {
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const [actor, params] = [await currentActor(), await readParams(searchParams)];
  const agents = await allAgents(actor);
  const agent = params.agentId ? (agents.find(({ id }) => id === params.agentId) ?? notFound()) : null;
  const grants = await orNotFound(listGrants(actor, { agentId: agent?.id, ...pageAt(params.cursor) }));
  const reach = agent && (await orNotFound(listReach(actor, agent.id, pageAt(params.reach))));
  if (agents.length === 0) {
    return (
      <Empty icon={Bot} title="There is no agent to grant" text="Connect one first.">
        <ButtonLink href="/agents/new">Connect an agent</ButtonLink>
      </Empty>
    );
  }

  const options: Option[] = [["", "All agents"], ...named(agents)];
  const unrouted =
    agent?.card?.extensions.every(({ uri }) => uri !== SKILL_ROUTING) &&
    grants.items.some(({ skillId, permission }) => skillId !== null && permission === "operate");
  return (
    <>
      <FilterForm choices={[{ name: "agentId", label: "Agent", options }]} />
      <Section
        title="Grants"
        hint={agent ? undefined : "Choose an agent to add one, and to see who can reach it."}
      >
        {agent && <GrantForm key={agent.id} agent={agent} />}
        {unrouted && (
          <Notice tone="warning" title="This agent cannot be held to one skill">
            Its card does not offer skill routing. A grant on one skill shows that skill’s tasks, but sends
            nothing.
          </Notice>
        )}
        <GrantRows grants={grants.items} empty="There is no grant, so only administrators have access." />
        <Pager name="cursor" params={params} next={grants.next} />
      </Section>
      {reach && (
        <Section title="Who can reach this agent, and why">
          <Rows label="Who can reach this agent" empty="Nobody.">
            {reach.items.map((member) => (
              <Row
                key={member.id}
                title={
                  <>
                    <bdi>{member.name}</bdi>
                    <Chip>{ROLE_WORDS[member.role].label}</Chip>
                  </>
                }
                detail={reasonsOf(member).map((reason) => (
                  <p key={reason}>{reason}</p>
                ))}
              />
            ))}
          </Rows>
          <Pager name="reach" params={params} next={reach.next} />
        </Section>
      )}
    </>
  );
}

function reasonsOf({ role, grants }: MemberWithAccess): string[] {
  if (role === "admin") return ["Administrators reach every agent."];
  const capped = role === "viewer" && grants.some(({ permission }) => permission !== "read");
  return [
    ...grants.map((grant) => `${holderOf(grant)} ${termsOf(grant)}.`),
    ...(capped ? ["A viewer only reads, whatever is granted."] : []),
  ];
}

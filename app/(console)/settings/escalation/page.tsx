import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { EndButton } from "@/app/_ui/end-button";
import { Link } from "@/app/_ui/link";
import { Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { listEscalationPolicies } from "@/lib/ownership";
import { currentActor } from "../../_server/actor";
import { orNotFound, pageAt, readParams, type SearchParams } from "../../_server/reading";
import { CAUSE_WORDS, delayWords } from "./_components/words";
import { deleteEscalationAction } from "./actions";

export default async function EscalationPage({
  searchParams,
}: {
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const params = await readParams(searchParams);
  const { items, next } = await orNotFound(
    listEscalationPolicies(await currentActor(), pageAt(params.cursor)),
  );
  return (
    <Section
      title="Escalation policies"
      hint="An agent's own policy takes the place of the one for all agents."
    >
      <Rows label="Escalation policies" empty="With no policy, an item waits until someone sees it.">
        {items.map(({ id, cause, agentName, steps }) => (
          <Row
            key={id}
            title={
              <Link href={`/settings/escalation/${id}`} className="link">
                {CAUSE_WORDS[cause]}, of <bdi>{agentName ?? "all agents"}</bdi>
              </Link>
            }
            detail={steps.map(({ afterSeconds, targetType, targetName }, at) => (
              <p key={at} className={targetName ? "" : "text-warning"}>
                After {delayWords(afterSeconds)}, to {targetType === "team" && targetName && "the team "}
                <bdi>{targetName ?? "someone who has been removed"}</bdi>
              </p>
            ))}
          >
            <EndButton
              action={deleteEscalationAction}
              id={id}
              verb="Delete"
              what="this policy"
              consequence="Steps that have fired stay in each task's history."
            />
          </Row>
        ))}
      </Rows>
      <Pager name="cursor" params={params} next={next} />
      <ButtonLink href="/settings/escalation/new" look="primary">
        <Plus />
        New policy
      </ButtonLink>
    </Section>
  );
}

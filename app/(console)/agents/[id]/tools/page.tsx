import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button, ButtonLink } from "@/app/_ui/button";
import { FieldError } from "@/app/_ui/form";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { Pager } from "@/app/_ui/rows";
import { getAgent, listTools } from "@/lib/agents";
import { isOfferedRule, rulesOfTools } from "@/lib/approvals/policies/tool-rules";
import { orNotFound, readPage } from "../../../_server/reading";
import { ToolList } from "../../_components/tool-list";
import { ToolReview } from "../../_components/tool-review";
import { allowToolsAction } from "../../tool-actions";

export default async function ToolsPage(props: PageProps<"/agents/[id]/tools">): Promise<ReactNode> {
  const { actor, params, id: agentId } = await readPage(props);
  const agent = await orNotFound(getAgent(actor, agentId));
  const { id, name, protocol, manageable, callable, enabled } = agent;
  if (protocol === "a2a") notFound();
  const [all, unaccepted] = await orNotFound(
    Promise.all([
      listTools(actor, id, { limit: 100, cursor: params.cursor }),
      manageable ? listTools(actor, id, { status: "unaccepted", limit: 20, cursor: params.review }) : null,
    ]),
  );
  const rules = manageable
    ? await rulesOfTools(actor, id, [...all.items, ...(unaccepted?.items ?? [])])
    : null;
  const list = <ToolList agent={agent} tools={all.items} rules={rules} />;
  return (
    <>
      <PageHeader title="Tools" parent={{ href: `/agents/${id}`, label: name }} parentOnPhone>
        {protocol === "mcp" && callable && enabled && (
          <ButtonLink href={`/agents/${id}/setup`}>Connect a client</ButtonLink>
        )}
      </PageHeader>
      <PageBody narrow>
        {unaccepted && unaccepted.items.length > 0 && (
          <Section title="New or changed">
            <p className="text-ink-2">
              No rule approves a call of these until you accept them. A model reads a definition as
              instructions, so look for anything that it should not be told.
            </p>
            <ToolReview agentId={id} tools={unaccepted.items} rules={rules} />
          </Section>
        )}
        {unaccepted && <Pager name="review" params={params} next={unaccepted.next} />}
        <Section title="All tools" hint="In the server's own words. Taskbay has not checked them.">
          {rules && all.items.some((tool) => isOfferedRule(tool) && !rules.has(tool.name)) ? (
            <ActionForm action={allowToolsAction} fields={{ id }} className="space-y-3">
              <p className="text-ink-2">
                Without a rule, every call waits for a person. You can tick tools that the server says are
                read-only, if you believe it and anyone with access may see what they return. Each gets a
                policy for that one name.
              </p>
              {list}
              <FieldError errorFor="digests" />
              <Button look="primary">Add rules for the ticked tools</Button>
            </ActionForm>
          ) : (
            list
          )}
          <Pager name="cursor" params={params} next={all.next} />
        </Section>
      </PageBody>
    </>
  );
}

import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Field } from "@/app/_ui/fields";
import { Link } from "@/app/_ui/link";
import { Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { listTeams } from "@/lib/access";
import { plural } from "@/lib/platform/plural";
import { currentActor } from "../../_server/actor";
import { orNotFound, pageAt, readParams } from "../../_server/reading";
import { createTeamAction } from "./actions";

export default async function TeamsPage({ searchParams }: PageProps<"/settings/teams">): Promise<ReactNode> {
  const params = await readParams(searchParams);
  const { items, next } = await orNotFound(listTeams(await currentActor(), pageAt(params.cursor)));
  return (
    <Section title="Teams" hint="Give a team access to an agent, and everyone in the team has it.">
      <ActionForm action={createTeamAction} className="flex flex-wrap items-end gap-2">
        <Field label="New team" errorFor="name_taken">
          <input name="name" required maxLength={120} placeholder="Finance" className="field" />
        </Field>
        <Button look="primary">Create team</Button>
      </ActionForm>
      <Rows label="Teams" empty="There is no team yet.">
        {items.map(({ id, name, memberCount }) => (
          <Row
            key={id}
            title={
              <Link href={`/settings/teams/${id}`} className="link" dir="auto">
                {name}
              </Link>
            }
            detail={plural(memberCount, "member")}
          />
        ))}
      </Rows>
      <Pager name="cursor" params={params} next={next} />
    </Section>
  );
}

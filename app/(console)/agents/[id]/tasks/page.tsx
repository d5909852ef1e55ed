import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { ActionButton, ActionForm } from "@/app/_ui/action-form";
import { Button, ButtonLink } from "@/app/_ui/button";
import { Checkbox, VerbatimField } from "@/app/_ui/fields";
import { Notice } from "@/app/_ui/notice";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { Status } from "@/app/_ui/status";
import { Time } from "@/app/_ui/time";
import { getAgent } from "@/lib/agents";
import { hasCode } from "@/lib/platform/errors";
import { LIMITS } from "@/lib/platform/limits";
import { listRemoteTasks, remainingImports } from "@/lib/tasks";
import { orNotFound, pageAt, readPage } from "../../../_server/reading";
import { BADGES } from "../../../tasks/_components/badges";
import { adoptAction, trackAction } from "../../actions";

export default async function RemoteTasksPage(props: PageProps<"/agents/[id]/tasks">): Promise<ReactNode> {
  const { actor, params, id } = await readPage(props);
  const page = await orNotFound(listRemoteTasks(actor, id, pageAt(params.cursor))).catch((error: unknown) => {
    if (hasCode(error, "agent_failed", "agent_unsupported", "agent_disabled", "agent_not_ready"))
      return error.message;
    throw error;
  });
  const { name, adoptsTasks, protocol } = await getAgent(actor, id);
  if (protocol !== "a2a") notFound();
  return (
    <>
      <PageHeader
        title="Tasks started elsewhere"
        parent={{ href: `/agents/${id}`, label: name }}
        parentOnPhone
      />
      <PageBody narrow>
        <ActionForm
          action={adoptAction}
          done="Saved."
          fields={{ id }}
          className="space-y-3 rounded-lg border p-3"
        >
          <Checkbox
            name="adoptsTasks"
            defaultChecked={adoptsTasks}
            hint={`Everyone with access to all of this agent's tasks then sees them. At most ${LIMITS.adoptedOpen} open at a time, and ${LIMITS.adoptedPerDay} a day.`}
          >
            Track open tasks automatically
          </Checkbox>
          <Button>Save</Button>
        </ActionForm>
        {adoptsTasks && (await remainingImports(id)) === 0 && (
          <Notice tone="warning">
            The limit is reached. No more are tracked automatically for now, but you can track any by hand.
          </Notice>
        )}
        <ActionForm action={trackAction} fields={{ id }} className="space-y-3 rounded-lg border p-3">
          <VerbatimField name="remoteTaskId" errorFor="not_found" label="A task's ID at the agent" required />
          <Button>Track</Button>
        </ActionForm>
        <Section title="At the agent" hint="Including those that were started in Taskbay">
          {typeof page === "string" ? (
            <Notice tone="warning" title="Its tasks cannot be listed">
              {page}
            </Notice>
          ) : (
            <>
              <Rows label="Tasks at the agent" empty="The agent has no tasks.">
                {page.items.map(({ remoteTaskId, title, state, updatedAt, taskId }) => (
                  <Row
                    key={remoteTaskId}
                    title={<bdi>{title}</bdi>}
                    detail={
                      <span className="flex flex-wrap items-center gap-x-3">
                        <Status {...BADGES[state]} />
                        {updatedAt && <Time iso={updatedAt} />}
                      </span>
                    }
                  >
                    {taskId ? (
                      <ButtonLink href={`/tasks/${taskId}`} look="quiet">
                        Open
                      </ButtonLink>
                    ) : (
                      <ActionButton action={trackAction} fields={{ id, remoteTaskId }} floating>
                        Track
                      </ActionButton>
                    )}
                  </Row>
                ))}
              </Rows>
              <Pager name="cursor" params={params} next={page.next} />
            </>
          )}
        </Section>
      </PageBody>
    </>
  );
}

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/app/_ui/disclosure";
import { memberName } from "@/app/_ui/member-name";
import { PlainText } from "@/app/_ui/plain-text";
import { Pager } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";
import { type AssignmentEventView, listAssignmentEvents, listNotes } from "@/lib/ownership";
import { currentActor } from "../../_server/actor";
import { orNotFound, type Params } from "../../_server/reading";

interface Props {
  taskId: string;
  /** The page's own, among which each list keeps its cursor. */
  params: Params;
}

export async function Notes({ taskId, params }: Props): Promise<ReactNode> {
  const { items, next } = await orNotFound(
    listNotes(await currentActor(), taskId, { limit: 20, cursor: params.notes }),
  );
  if (items.length === 0) return null;
  return (
    <section aria-label="Notes" className="space-y-2">
      <h3 className="flex items-center gap-1.5 font-semibold">
        Notes
        <Lock className="ms-1 size-3.5! text-ink-3" />
        <span className="font-normal text-ink-3">Never sent to the agent</span>
      </h3>
      {items.map(({ id, author, body, mentions, createdAt }) => (
        <article key={id} className="space-y-0.5 rounded-lg border bg-subtle p-3 text-ink-2">
          <p className="wrap-anywhere text-ink-3">
            <bdi className="font-semibold text-ink">{memberName(author)}</bdi> <Time iso={createdAt} />
          </p>
          <PlainText text={body} />
          {mentions.length > 0 && (
            <p className="text-xs wrap-anywhere text-ink-3">
              Notified {mentions.map(({ name }) => name).join(", ")}
            </p>
          )}
        </article>
      ))}
      <Pager name="notes" params={params} next={next} />
    </section>
  );
}

export async function OwnershipHistory({ taskId, params }: Props): Promise<ReactNode> {
  const page = { limit: 20, cursor: params.handovers };
  const { items, next } = await orNotFound(listAssignmentEvents(await currentActor(), taskId, page));
  if (items.length === 0) return null;
  return (
    <Disclosure summary="Ownership history">
      <ol className="space-y-1.5">
        {items.map((event) => (
          <li key={event.id} className="flex justify-between gap-3 text-ink-2">
            <span className="min-w-0 wrap-anywhere">
              <bdi className="font-medium text-ink">{memberName(event.actor) ?? "Taskbay"}</bdi>{" "}
              {whatHappened(event)}
            </span>
            <Time iso={event.createdAt} />
          </li>
        ))}
      </ol>
      <Pager name="handovers" params={params} next={next} />
    </Disclosure>
  );
}

function whatHappened({ kind, owner, dueAt, escalation }: AssignmentEventView): ReactNode {
  if (escalation) {
    const { cause, step, targetName, reached } = escalation;
    return `${reached.length > 0 ? "escalated it to" : "found nobody there, and skipped"} ${targetName} (${cause}, step ${step})`;
  }
  if (kind === "due_set" && dueAt) return <Time prefix="set it due" iso={dueAt} />;
  return kind === "assigned"
    ? `assigned it to ${memberName(owner)}`
    : kind === "due_cleared"
      ? "cleared the due time"
      : `${kind} it`;
}

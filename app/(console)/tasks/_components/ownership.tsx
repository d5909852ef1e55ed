import { CalendarClock, User } from "lucide-react";
import type { ReactNode } from "react";
import { Chip } from "@/app/_ui/chip";
import { memberName } from "@/app/_ui/member-name";
import { Time } from "@/app/_ui/time";
import { countUnread } from "@/lib/notifications";
import { getAssignment, mayAddNote } from "@/lib/ownership";
import { newId } from "@/lib/platform/ids";
import type { TaskView } from "@/lib/tasks";
import { MarkSeen } from "../../_components/mark-seen";
import { currentActor } from "../../_server/actor";
import { taskColleagues } from "../../_server/colleagues";
import { inboxItem } from "../../_server/inbox-item";
import { NoteForm } from "./note-form";
import { TaskActions, type Verb } from "./task-actions";

/** Who has the task and until when, and what the reader can do about that. */
export async function Ownership({
  task,
  cancels,
}: {
  task: TaskView;
  cancels?: boolean;
}): Promise<ReactNode> {
  const actor = await currentActor();
  const { id, operable, finishedAt } = task;
  const [assignment, item, colleagues, notes] = await Promise.all([
    getAssignment(actor, id),
    inboxItem(id),
    taskColleagues(id),
    mayAddNote(actor, task),
  ]);
  const { owner, ownerAbsent, claimedAt, dueAt, escalationLevel } = assignment;
  const own = owner?.membershipId === actor.membershipId;
  const offers: [Verb, unknown][] = [
    // It stays for someone who has just lost the race for it, to tell them so.
    ["claim", operable && !(own && claimedAt)],
    ["release", operable && own],
    ["assign", operable],
    ["due", operable && !finishedAt],
    [item.snoozedUntil ? "wake" : "snooze", item.reason],
    ["cancel", cancels && operable && !finishedAt && !task.condition && item.agentEnabled],
    // Under a conversation, the notice about the disabled agent offers it.
    ["abandon", cancels && operable && !item.agentEnabled && item.kind === "approval"],
  ];
  return (
    <div role="group" aria-label="Ownership" className="flex flex-wrap items-center justify-between gap-x-3">
      <p className="flex min-h-control min-w-0 flex-wrap items-center gap-x-1.5 text-sm text-ink-2">
        <span className="me-1 flex min-w-0 items-center gap-1.5">
          <User />
          <bdi className={`truncate ${owner ? "font-medium text-ink" : ""}`}>
            {own ? "You" : (memberName(owner) ?? "No owner")}
          </bdi>
        </span>
        {owner && (ownerAbsent || !claimedAt) && <Chip>{ownerAbsent ? "Away" : "Not claimed"}</Chip>}
        {escalationLevel > 0 && <Chip>Escalated, step {escalationLevel}</Chip>}
        {dueAt && (
          <span className="flex items-center gap-1.5">
            <CalendarClock /> Due <Time iso={dueAt} />
          </span>
        )}
        {item.snoozedUntil && (
          <Chip>
            Snoozed until <Time iso={item.snoozedUntil} />
          </Chip>
        )}
      </p>
      <div className="-mx-2 flex flex-wrap max-md:w-full max-md:justify-between">
        <TaskActions
          key={id}
          taskIds={[id]}
          offered={offers.flatMap(([verb, is]) => (is ? verb : []))}
          colleagues={colleagues}
          me={actor.membershipId}
        />
        {notes && (
          <NoteForm
            taskId={id}
            nonce={newId()}
            names={colleagues.filter(({ mayRead }) => mayRead).map((one) => memberName(one))}
          />
        )}
      </div>
    </div>
  );
}

export async function SeenBy({ taskId }: { taskId: string }): Promise<ReactNode> {
  return <MarkSeen taskId={taskId} unread={await countUnread(await currentActor(), taskId)} />;
}

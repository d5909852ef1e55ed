"use client";

import { Bot, Cog, KeyRound, User } from "lucide-react";
import type { ReactNode } from "react";
import { type Column, DataTable, NameCell } from "@/app/_ui/data-table";
import { withoutBidiMarks } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Time } from "@/app/_ui/time";
import type { AuditEventView } from "@/lib/audit";
import { EventSentence } from "./event-sentence";

/** A person and an agent can go by any name, "Taskbay" too, so the kind of actor is shown apart from it. */
const ACTORS = {
  user: { icon: User, label: "Person" },
  token: { icon: KeyRound, label: "Token" },
  agent: { icon: Bot, label: "Agent" },
  system: { icon: Cog, label: "System" },
};

/** `request` names the request that the event is about. No event holds that, so it is looked up for the page. */
export type ShownEvent = AuditEventView & { request?: string };

function TaskLink({ event: { taskId, taskTitle } }: { event: AuditEventView }): ReactNode {
  return (
    taskId && (
      <Link href={`/tasks/${taskId}`} dir="auto" className="link block w-fit max-w-full truncate">
        {withoutBidiMarks(taskTitle ?? "") || "Untitled task"}
      </Link>
    )
  );
}

function What({ event }: { event: ShownEvent }): ReactNode {
  const { icon: Icon, label } = ACTORS[event.actor.tokenId ? "token" : event.actor.type];
  return (
    <div className="flex gap-2.5">
      <Icon role="img" aria-label={label} className="mt-0.5 text-ink-3" />
      <div className="min-w-0 flex-1">
        <EventSentence fact={event} />
        {typeof event.details.callId === "string" && (
          <Link href={`/calls/${event.details.callId}`} className="link block w-fit py-0.5 text-sm">
            Open the call
          </Link>
        )}
        {event.request && (
          <Link
            href={`/approvals/${event.targetId}`}
            className="link block w-fit max-w-full truncate py-0.5 text-sm"
          >
            {withoutBidiMarks(event.request)}
          </Link>
        )}
        <div className="mt-1 flex items-center justify-between gap-3 text-xs text-ink-3 lg:hidden">
          <Time iso={event.createdAt} seconds />
          <TaskLink event={event} />
        </div>
      </div>
    </div>
  );
}

const columns: Column<ShownEvent>[] = [
  { header: "What happened", cell: ({ row }) => <What event={row.original} /> },
  {
    header: "Task",
    meta: { className: "w-56 max-lg:hidden" },
    cell: ({ row }) => <TaskLink event={row.original} />,
  },
  {
    header: "Agent",
    meta: { className: "w-44 text-ink-2 max-xl:hidden" },
    cell: ({ row }) => <NameCell name={row.original.agentName} />,
  },
  {
    header: "When",
    meta: { className: "w-52 text-ink-2 max-lg:hidden" },
    cell: ({ row }) => <Time iso={row.original.createdAt} seconds />,
  },
];

const position: Column<ShownEvent> = {
  header: "Position",
  meta: { className: "w-24 text-ink-3 tabular-nums max-lg:hidden" },
  cell: ({ row }) => row.original.position,
};
const withPosition = [...columns, position];

export function EventTable({ events }: { events: ShownEvent[] }): ReactNode {
  return (
    <DataTable label="Audit trail" columns={events[0]?.position ? withPosition : columns} rows={events} />
  );
}

"use client";

import { Bot, Cog, KeyRound, User } from "lucide-react";
import type { ReactNode } from "react";
import { type Column, DataTable, NameCell } from "@/app/_ui/data-table";
import { inOrder } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Time } from "@/app/_ui/time";
import type { FactView } from "@/lib/audit";
import { FactSentence } from "./fact-sentence";

/** A person and an agent can go by any name, "Taskbay" too, so the kind of actor is shown apart from it. */
const ACTORS = {
  user: { icon: User, label: "Person" },
  token: { icon: KeyRound, label: "Token" },
  agent: { icon: Bot, label: "Agent" },
  system: { icon: Cog, label: "System" },
};

function TaskLink({ fact: { taskId, taskTitle } }: { fact: FactView }): ReactNode {
  return (
    taskId && (
      <Link href={`/tasks/${taskId}`} dir="auto" className="link block w-fit max-w-full truncate">
        {inOrder(taskTitle ?? "") || "Untitled task"}
      </Link>
    )
  );
}

function What({ fact }: { fact: FactView }): ReactNode {
  const { icon: Icon, label } = ACTORS[fact.actor.tokenId ? "token" : fact.actor.type];
  return (
    <div className="flex gap-2.5">
      <Icon role="img" aria-label={label} className="mt-0.5 text-ink-3" />
      <div className="min-w-0 flex-1">
        <FactSentence fact={fact} />
        <div className="mt-1 flex items-center justify-between gap-3 text-xs text-ink-3 lg:hidden">
          <Time iso={fact.createdAt} seconds />
          <TaskLink fact={fact} />
        </div>
      </div>
    </div>
  );
}

const columns: Column<FactView>[] = [
  { header: "What happened", cell: ({ row }) => <What fact={row.original} /> },
  {
    header: "Task",
    meta: { className: "w-56 max-lg:hidden" },
    cell: ({ row }) => <TaskLink fact={row.original} />,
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

const position: Column<FactView> = {
  header: "Position",
  meta: { className: "w-24 text-ink-3 tabular-nums max-lg:hidden" },
  cell: ({ row }) => row.original.position,
};
const withPosition = [...columns, position];

export function FactTable({ facts }: { facts: FactView[] }): ReactNode {
  return <DataTable label="Audit trail" columns={facts[0]?.position ? withPosition : columns} rows={facts} />;
}

"use client";

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "@/lib/platform/plural";

const CHILDREN_AT_ONCE = 100;
/** About how many lines show before anything is clicked. */
const OPENING_LINES = 40;

/** A closed branch is not rendered, so a large value costs only what is looked at. */
export function JsonTree({ value }: { value: unknown }): ReactNode {
  return (
    <div
      dir="ltr"
      className="overflow-x-auto rounded-md bg-canvas p-2 font-mono text-xs leading-6 text-ink-2"
    >
      <Node value={value} room={Infinity} />
    </div>
  );
}

interface NodeProps {
  label?: string;
  value: unknown;
  /** The lines that it may take if it is to start open. */
  room: number;
}

function Node({ label, value, room }: NodeProps): ReactNode {
  const name = label !== undefined && <span className="text-ink-3">{label}: </span>;
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length > 0)
    return <Branch name={name} entries={entries} isList={Array.isArray(value)} room={room} />;
  return (
    <p className="min-w-40 ps-5 wrap-anywhere whitespace-pre-wrap">
      {name}
      <bdi className="text-ink">{typeof value === "string" ? `"${value}"` : JSON.stringify(value)}</bdi>
    </p>
  );
}

interface BranchProps {
  name: ReactNode;
  entries: [string, unknown][];
  isList: boolean;
  room: number;
}

function Branch({ name, entries, isList, room }: BranchProps): ReactNode {
  const [open, setOpen] = useState(entries.length <= room);
  const [shown, setShown] = useState(CHILDREN_AT_ONCE);
  const roomEach = Math.min(room, OPENING_LINES) / entries.length - 1;
  return (
    <>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex w-full min-w-40 gap-1 rounded-sm text-start -outline-offset-2! hover:bg-fill"
      >
        <ChevronRight className={`mt-1 text-ink-3 ${open ? "rotate-90" : ""}`} />
        <span className="wrap-anywhere">
          {name}
          {isList ? `[${plural(entries.length, "item")}]` : `{${plural(entries.length, "field")}}`}
        </span>
      </button>
      {open && (
        <ul className="ms-2 border-s ps-1">
          {entries.slice(0, shown).map(([key, child]) => (
            <li key={key}>
              <Node label={isList ? key : JSON.stringify(key)} value={child} room={roomEach} />
            </li>
          ))}
          {entries.length > shown && (
            <li className="ps-5">
              <button type="button" className="link" onClick={() => setShown(shown * 2)}>
                Show more ({entries.length - shown} left)
              </button>
            </li>
          )}
        </ul>
      )}
    </>
  );
}

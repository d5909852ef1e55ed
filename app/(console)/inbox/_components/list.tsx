"use client";

import { Fragment, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Count } from "@/app/_ui/count";
import { Shortcuts } from "@/app/_ui/shortcuts";
import type { Colleague } from "@/lib/ownership";
import { inboxUrl, type InboxLocation } from "./address";
import { BulkBar } from "./bulk-bar";
import { type Entry, Row } from "./row";
import { useStableRows } from "./use-stable-rows";
import { useItemNavigation } from "./workbench";

interface Props {
  entries: Entry[];
  place: InboxLocation;
  /** Null for someone who may not act on tasks. */
  colleagues: Colleague[] | null;
  me: string;
  /** Below the rows. */
  children: ReactNode;
  footer: ReactNode;
}

export function List({ entries, place, colleagues, me, children, footer }: Props): ReactNode {
  const { openId, more, steps } = useItemNavigation();
  const { rows, unseen, still, handlers } = useStableRows(entries, steps);
  const box = useRef<HTMLDivElement>(null);
  // A selection whose rows have all left stays, empty, so that keys meant for it do not reach the open item.
  const [selection, setSelection] = useState<string[] | null>(null);
  const all = entries.map(({ taskId }) => taskId);
  const ticked = selection?.filter((id) => all.includes(id)) ?? [];
  if (selection && ticked.length < selection.length) setSelection(ticked);
  const setTicked = (ids: string[]): void => setSelection(ids.length > 0 ? ids : null);
  const chosen = entries.filter(({ taskId }) => ticked.includes(taskId));

  const reveal = useEffectEvent(() => {
    if (!still) box.current?.querySelector("[data-open]")?.scrollIntoView({ block: "nearest" });
  });
  useEffect(() => reveal(), [openId, place.task]);

  function tick(id: string, range = false): void {
    const ids = rows.map(({ taskId }) => taskId);
    const ends = [id, (range && ticked.at(-1)) || id].map((one) => ids.indexOf(one)).filter((at) => at >= 0);
    const between = ids.slice(Math.min(...ends), Math.max(...ends) + 1);
    setTicked(
      ticked.includes(id) ? ticked.filter((one) => one !== id) : [...new Set([...ticked, ...between])],
    );
  }

  const current = openId ?? all[0];
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <Shortcuts
        shortcuts={[
          {
            key: "X",
            label: "Select this item",
            run: () => current && all.includes(current) && tick(current),
          },
          {
            key: "*",
            label: "Select all or none",
            run: () => setTicked(chosen.length === all.length ? [] : all),
          },
        ]}
      />
      <div ref={box} {...handlers} className="relative min-h-0 flex-1 scroll-pt-8 overflow-y-auto">
        <ul aria-label="Items">
          {rows.map(({ gone, ...entry }, at) => (
            <Fragment key={entry.taskId}>
              {entry.group && entry.group !== rows[at - 1]?.group && (
                <li
                  aria-hidden
                  className="flex h-7.5 w-full items-center gap-2 border-b bg-subtle px-4 text-xs font-medium text-ink-2"
                >
                  {entry.group}
                  <span>
                    <Count value={rows.filter((row) => row.group === entry.group && !row.gone).length} />
                    {more && entry.group === rows.at(-1)?.group && "+"}
                  </span>
                </li>
              )}
              <Row
                entry={entry}
                href={inboxUrl({ ...place, task: entry.taskId })}
                open={entry.taskId === openId}
                gone={gone}
                ticked={ticked.includes(entry.taskId)}
                tick={(range) => tick(entry.taskId, range)}
              />
            </Fragment>
          ))}
        </ul>
        {children}
      </div>
      <p
        role="status"
        className="pointer-events-none absolute inset-x-0 top-1 mx-auto w-fit rounded-xl bg-accent px-2.5 py-0.5 text-xs font-medium text-on-accent empty:p-0"
      >
        {unseen > 0 && `${unseen} new`}
      </p>
      <BulkBar chosen={selection && chosen} colleagues={colleagues} me={me} keep={setTicked} />
      {!selection && footer}
    </div>
  );
}

"use client";

import { type ReactNode, use, useState } from "react";
import { Notice } from "@/app/_ui/notice";
import { Key, Shortcuts } from "@/app/_ui/shortcuts";
import { OnItemDone } from "@/app/_ui/use-action";

interface Props {
  /** The request that is to be shown, or null for the conversation. */
  requestId: string | null;
  children: ReactNode;
}

/** The same keys mean other things on a request, so one neither comes nor goes until the reader asks to see that. */
export function ConfirmViewChange(latest: Props): ReactNode {
  const settled = use(OnItemDone);
  const [shown, show] = useState(latest);
  const [decidedId, setDecidedId] = useState<string | null>(null);
  const expected =
    latest.requestId === shown.requestId || (!latest.requestId && decidedId === shown.requestId);
  if (expected && latest.children !== shown.children) show(latest);

  return (
    <OnItemDone value={(...what) => (setDecidedId(shown.requestId), settled(...what))}>
      {!expected && (
        <div className="shrink-0 px-4 pt-3 in-[[inert]]:hidden md:px-6">
          <Shortcuts shortcuts={[{ key: "L", label: "Show the latest", run: () => show(latest) }]} />
          <Notice tone="warning" role="alert">
            {latest.requestId
              ? "This task has a new request for approval."
              : "This request closed while you had it open."}{" "}
            <button type="button" className="link underline" onClick={() => show(latest)}>
              Show the latest
            </button>{" "}
            <Key>L</Key>
          </Notice>
        </div>
      )}
      {shown.children}
    </OnItemDone>
  );
}

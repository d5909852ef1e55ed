"use client";

import { ChevronDown, ChevronUp } from "lucide-react";
import { useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { Button } from "@/app/_ui/button";
import { useDestination, useGo } from "@/app/_ui/going";
import { Shortcuts } from "@/app/_ui/shortcuts";
import { Settled } from "@/app/_ui/use-action";
import { inboxUrl, type Place } from "./address";

/** Snoozes end and deadlines come near with no change in the database to tell of it. */
const CLOCK_MS = 60_000;
/** Tailwind's `xl`, from which there is room for both panes. */
const SIDE_BY_SIDE = "(min-width: 80rem)";
const IN_PLACE = { replace: true, scroll: false };

interface Walk {
  /** The item that is open, or on its way. */
  openId?: string;
  ids: string[];
  step: (by: 1 | -1) => void;
}

const WalkContext = createContext<Walk>({ ids: [], step() {} });

export const useWalk = (): Walk => use(WalkContext);

interface Props {
  place: Place;
  ids: string[];
  /** Whether the open item waits for the reader, so that dealing with it leads on. */
  waits: boolean;
  list: ReactNode;
  children: ReactNode;
}

/** The list beside the open item, and the way from one item to the next. A narrow screen shows one of the two. */
export function Workbench({ place, ids, waits, list, children }: Props): ReactNode {
  const router = useRouter();
  const go = useGo();
  const destination = useDestination();
  const openId = destination ? (destination.searchParams.get("task") ?? undefined) : place.task;
  const moving = openId !== place.task;
  // Where the open item last stood, for when a colleague has dealt with it and it has left the list.
  const [stood, setStood] = useState(0);
  const at = ids.indexOf(openId ?? "");
  if (at >= 0 && at !== stood) setStood(at);

  function open(task: string | undefined): void {
    go(inboxUrl({ ...place, task }), IN_PLACE);
  }

  const beside = (by: 1 | -1): string | undefined =>
    openId ? ids[at >= 0 ? at + by : Math.min(stood + Math.min(by, 0), ids.length - 1)] : ids[0];
  const step = (by: 1 | -1): void => void (beside(by) && open(beside(by)));

  // It goes into the address, so that a live change can never put another item under the reader's hands.
  const first = !place.task && !destination && ids[0] && inboxUrl({ ...place, task: ids[0] });
  useEffect(() => {
    if (first && matchMedia(SIDE_BY_SIDE).matches) go(first, IN_PLACE);
  }, [first, go]);

  useEffect(() => {
    const timer = setInterval(() => document.hidden || router.refresh(), CLOCK_MS);
    return () => clearInterval(timer);
  }, [router]);

  function leadOn(): void {
    // The reader may have gone elsewhere while the answer was on its way.
    const stayed =
      location.pathname === "/inbox" && new URLSearchParams(location.search).get("task") === place.task;
    if (waits && stayed) open(beside(1) ?? beside(-1));
  }

  return (
    <WalkContext value={{ openId, ids, step }}>
      <div className="flex min-h-0 flex-1">
        <Shortcuts
          first
          shortcuts={[
            { key: "J", label: "Next item", run: () => step(1) },
            { key: "K", label: "Previous item", run: () => step(-1) },
          ]}
        />
        <div
          className={`flex min-w-0 flex-col max-xl:flex-1 xl:w-list xl:shrink-0 xl:border-e ${place.task ? "max-xl:hidden" : ""}`}
        >
          {list}
        </div>
        {/* Inert until the next item has come, so that no key acts on the one that is leaving. */}
        <section
          key={place.task}
          aria-label="Open item"
          inert={moving}
          className={`flex min-w-0 flex-1 flex-col inert:opacity-60 ${place.task ? "" : "max-xl:hidden"}`}
        >
          <Settled value={leadOn}>{children}</Settled>
        </section>
      </div>
    </WalkContext>
  );
}

export function Stepper(): ReactNode {
  const { openId = "", ids, step } = useWalk();
  return (
    <div className="flex shrink-0 items-center">
      {ids.includes(openId) && (
        <span className="px-2 text-xs text-ink-2 tabular-nums max-md:hidden">
          {ids.indexOf(openId) + 1} of {ids.length}
        </span>
      )}
      <Button
        type="button"
        look="quiet"
        aria-label="Previous item"
        title="Previous item (K)"
        onClick={() => step(-1)}
      >
        <ChevronUp />
      </Button>
      <Button type="button" look="quiet" aria-label="Next item" title="Next item (J)" onClick={() => step(1)}>
        <ChevronDown />
      </Button>
    </div>
  );
}

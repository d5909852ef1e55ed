import type { ReactNode } from "react";
import { clip } from "@/app/_ui/format";
import { Json } from "@/app/_ui/json";
import { Pager } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";
import { isObject } from "@/lib/platform/json";
import { textField } from "@/lib/platform/loose-json";
import { reader } from "@/lib/protocols";
import { type EventView, listEvents, type TaskView } from "@/lib/tasks";
import { currentActor } from "../../../_server/actor";
import { orNotFound, type Params } from "../../../_server/reading";

const PAGE_SIZE = 25;
const PREVIEW_LENGTH = 2000;

const SOURCES: Record<EventView["source"], string> = {
  stream: "from the stream",
  reconcile: "from a poll",
  command_response: "in answer to a message or cancel",
  webhook: "pushed",
  import: "imported",
  local: "by Taskbay",
};

/** A few words that tell one event from its neighbours. */
function gistOf(payload: unknown): string {
  const event = isObject(payload) ? reader.readEvent({ ...payload, event: payload.event })?.event : undefined;
  if (event?.kind === "artifact")
    return clip(event.artifact.name ?? (event.append ? "chunk" : "artifact"), 30);
  if (event && event.kind !== "message") return event.status.state.replace("TASK_STATE_", "").toLowerCase();
  return clip(textField(payload, "code") ?? textField(payload, "reason") ?? "", 30);
}

export async function EventLog({ task, params }: { task: TaskView; params: Params }): Promise<ReactNode> {
  const cursor = params.events;
  const { items, next } = await orNotFound(
    listEvents(await currentActor(), task.id, { limit: PAGE_SIZE, cursor, order: "desc" }),
  );

  return (
    <section aria-label="Event log">
      <div className="flex h-10 items-center gap-2 border-b px-4">
        <h3 className="font-semibold">Event log</h3>
        <span className="me-auto text-ink-3">{task.eventCount}</span>
        <span className="text-xs text-ink-3">Newest first</span>
      </div>
      <ol>
        {items.map(({ id, kind, source, receivedAt, payload }) => (
          <li key={id} className="border-b">
            <details className="open:bg-subtle">
              <summary className="grid min-h-touch grid-cols-[1fr_auto] content-center gap-y-0.5 px-4 py-2 font-mono text-2xs text-ink-3 hover:bg-subtle">
                <span className="font-medium text-ink">{kind}</span>
                <Time iso={receivedAt} seconds />
                <span className="col-span-2 truncate">
                  {[gistOf(payload), SOURCES[source]].filter(Boolean).join(" · ")}
                </span>
              </summary>
              <div className="px-4 pb-3">
                <Json value={payload} maxLength={PREVIEW_LENGTH} />
              </div>
            </details>
          </li>
        ))}
      </ol>
      <div className="flex flex-wrap items-center gap-2 px-4 py-3">
        <Pager name="events" params={{ ...params, details: "1" }} next={next} scroll={false} />
        <a
          href={`/api/v1/tasks/${task.id}/events?order=desc&limit=${PAGE_SIZE}&cursor=${cursor ?? ""}`}
          target="_blank"
          className="link ms-auto py-1 text-xs"
        >
          Open in full as JSON
        </a>
      </div>
    </section>
  );
}

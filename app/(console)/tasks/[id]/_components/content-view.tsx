import { CircleCheck, CircleX, FileText, LayoutTemplate, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Disclosure } from "@/app/_ui/disclosure";
import { clip } from "@/app/_ui/format";
import { Json } from "@/app/_ui/json";
import { Status } from "@/app/_ui/status";
import { isObject } from "@/lib/platform/json";
import { safeName, type TaskView } from "@/lib/tasks";
import { FileCard } from "./file-card";
import { type Block, MAX_WHOLE_LENGTH } from "./sections";
import { TextView } from "./text-view";
import type { Item, ToolCall } from "./turns";

export function ContentView({ block, item, task }: { block: Block; item: Item; task: TaskView }): ReactNode {
  switch (block.type) {
    case "text":
      return <TextView text={block.text} format={block.format} name={block.filename} />;
    case "name":
      return (
        <p className="flex items-center gap-2 text-sm font-medium">
          <FileText className="text-ink-2" />
          <bdi className="truncate">{safeName(block.name)}</bdi>
        </p>
      );
    case "answers":
      return (
        <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4 gap-y-1.5 rounded-lg border p-3 text-sm">
          {block.answers.map(({ label, text }, at) => (
            <div key={at} className="contents wrap-anywhere">
              <dt dir="auto" className="text-ink-2">
                {label}
              </dt>
              <dd dir="auto" className="whitespace-pre-wrap">
                {text}
              </dd>
            </div>
          ))}
        </dl>
      );
    case "ask":
      return (
        <Disclosure summary="What the agent asks, as it was sent">
          <Folded value={block.data} />
        </Disclosure>
      );
    case "surface":
      return (
        <Disclosure
          summary={
            <>
              <LayoutTemplate className="text-ink-2" />
              The agent’s form, as it was sent
            </>
          }
        >
          <Folded value={block.data} />
        </Disclosure>
      );
    case "file":
      return (
        <FileCard
          {...block}
          filename={block.filename ?? ((item.type === "artifact" && item.name) || undefined)}
          task={task}
        />
      );
    case "tool":
      return <ToolCard {...block} />;
  }
}

/** What few people open. It travels with every refresh all the same, so only its beginning does when it is large. */
function Folded({ value }: { value: unknown }): ReactNode {
  const text = JSON.stringify(value);
  if (text.length <= MAX_WHOLE_LENGTH) return <TextView text={text} format="json" />;
  return (
    <>
      <Json value={value} />
      <p className="text-xs text-ink-3">
        This is only the beginning. The event log, under Details, has all of it.
      </p>
    </>
  );
}

function ToolCard({ name, args, result }: ToolCall): ReactNode {
  const failed = isObject(result) && Boolean(result.error);
  const summary = (
    <>
      <Wrench className="text-ink-2" />
      <span className="truncate font-mono text-xs font-medium">{clip(name, 200)}</span>
      <span className="min-w-0 flex-1 basis-0 truncate text-xs text-ink-3">
        {args !== undefined && clip(JSON.stringify(args), 200)}
      </span>
      {result !== undefined && (
        <span className="text-xs text-ink-2">
          {failed ? (
            <Status icon={CircleX} tone="danger" label="Failed" />
          ) : (
            <Status icon={CircleCheck} tone="success" label="Returned" />
          )}
        </span>
      )}
    </>
  );
  return (
    <Disclosure summary={summary}>
      {Object.entries({ Arguments: args, Result: result }).map(
        ([label, value]) =>
          value !== undefined && (
            <div key={label} className="space-y-1">
              <p className="text-xs text-ink-3">{label}</p>
              <Folded value={value} />
            </div>
          ),
      )}
    </Disclosure>
  );
}

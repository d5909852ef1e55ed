import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { Button } from "@/app/_ui/button";
import { TAB } from "@/app/_ui/tab-class";
import type { Node, NodeOf } from "@/lib/model/a2ui/nodes";
import { buttonLook, Caption, wordsIn } from "./button-view";

interface Props<Type extends Node["type"]> {
  node: NodeOf<Type>;
  show(child: Node): ReactNode;
}

const JUSTIFY = {
  start: "justify-start",
  center: "justify-center",
  end: "justify-end",
  spaceBetween: "justify-between",
  spaceAround: "justify-around",
  spaceEvenly: "justify-evenly",
  stretch: "*:grow",
};
const ALIGN = { stretch: "items-stretch", start: "items-start", center: "items-center", end: "items-end" };

/** A row wraps, since an agent does not know how narrow the screen is. A horizontal list scrolls instead. */
export function Stack({ node, show }: Props<"stack">): ReactNode {
  const { horizontal, isList, justify, align, children, spoken } = node;
  const scrolls = horizontal && isList;
  const flow = scrolls ? "overflow-x-auto p-1 *:max-w-64 *:shrink-0" : horizontal ? "flex-wrap" : "flex-col";
  return (
    <div
      role={isList ? "list" : spoken.label ? "group" : undefined}
      aria-label={spoken.label || undefined}
      tabIndex={scrolls ? 0 : undefined}
      className={`flex gap-x-3 gap-y-2.5 ${flow} ${JUSTIFY[justify]} ${ALIGN[align]}`}
    >
      {children.map((child) => (
        <div
          key={child.key}
          role={isList ? "listitem" : undefined}
          style={child.weight ? { flex: `${child.weight} 1 ${horizontal ? "0%" : "auto"}` } : undefined}
          className={`max-w-full ${widthOf(child, horizontal)}`}
        >
          {show(child)}
        </div>
      ))}
    </div>
  );
}

function widthOf({ type, weight }: Node, inRow: boolean): string {
  if (inRow) return weight === 0 ? "" : type === "textField" || type === "dateTime" ? "min-w-40" : "min-w-16";
  return type === "divider" ? "w-full" : "";
}

export function TabsView({ node: { tabs, spoken }, show }: Props<"tabs">): ReactNode {
  const id = useId();
  const [chosen, choose] = useState(0);
  const current = Math.min(chosen, tabs.length - 1);

  function onKeyDown(event: KeyboardEvent): void {
    const step = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? -1 : 0;
    if (step === 0) return;
    const next = (current + step + tabs.length) % tabs.length;
    choose(next);
    document.getElementById(`${id}tab${next}`)?.focus();
  }

  return (
    <div className="space-y-3">
      <div
        role="tablist"
        aria-label={spoken.label || undefined}
        onKeyDown={onKeyDown}
        className="flex gap-4 overflow-x-auto border-b"
      >
        {tabs.map(({ title }, at) => (
          <button
            key={at}
            type="button"
            role="tab"
            id={`${id}tab${at}`}
            aria-controls={`${id}panel${at}`}
            aria-selected={at === current}
            tabIndex={at === current ? 0 : -1}
            onClick={() => choose(at)}
            className={`${TAB} shrink-0 aria-selected:border-ink aria-selected:text-ink`}
          >
            {title || `Tab ${at + 1}`}
          </button>
        ))}
      </div>
      {/* Only hidden, so that a field with no binding keeps what was typed. */}
      {tabs.map(({ child }, at) => (
        <div
          key={at}
          role="tabpanel"
          id={`${id}panel${at}`}
          aria-labelledby={`${id}tab${at}`}
          hidden={at !== current}
          className="mb-0"
        >
          {show(child)}
        </div>
      ))}
    </div>
  );
}

/** The trigger only opens it, even when it is a button with an action of its own. */
export function ModalView({ node: { trigger, content, spoken }, show }: Props<"modal">): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const name = spoken.label || wordsIn(trigger) || "Details";
  return (
    <div>
      <button
        type="button"
        aria-haspopup="dialog"
        aria-label={name}
        onClick={() => dialog.current?.showModal()}
        className={buttonLook(trigger.type === "button" ? trigger.variant : "default")}
      >
        <Caption node={trigger} />
      </button>
      <dialog ref={dialog} aria-label={name} className="popover w-120">
        {/* It covers the page, so it must not pass for one of Taskbay's own. */}
        <div className="mb-3 flex items-center justify-between gap-3 border-b pb-3">
          <p className="text-ink-2">From the agent</p>
          <Button type="button" onClick={() => dialog.current?.close()}>
            Close
          </Button>
        </div>
        {show(content)}
      </dialog>
    </div>
  );
}

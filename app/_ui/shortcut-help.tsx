"use client";

import { Keyboard } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "./button";
import { Checkbox } from "./fields";
import { currentShortcuts, Key, type Shortcut } from "./shortcuts";

const OFF = "taskbay:shortcuts-off";
const LIST = "shortcuts";

const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";

/** Once for the page: runs letter shortcuts, which pause while typing, and holds the list of them that `?` opens. */
export function ShortcutHelp(): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const enabled = useRef<HTMLInputElement>(null);
  const [listed, setListed] = useState<Shortcut[]>([]);

  useEffect(() => {
    if (enabled.current) enabled.current.checked = !localStorage.getItem(OFF);
    function onKey(event: KeyboardEvent): void {
      const field = event.target instanceof Element && event.target.closest<HTMLElement>(TYPED_IN);
      const covered = document.querySelector(`dialog[open], :popover-open:not(#${LIST})`);
      if (field && !covered && event.key === "Escape" && !event.isComposing) {
        // A search box would also be emptied.
        event.preventDefault();
        field.blur();
      }
      if (field || covered || event.metaKey || event.ctrlKey || event.altKey || !enabled.current?.checked)
        return;
      const run =
        event.key === "?"
          ? () => list.current?.togglePopover()
          : currentShortcuts().find(({ key }) => key === event.key.toUpperCase())?.run;
      if (!run) return;
      event.preventDefault();
      if (event.key !== "?") list.current?.hidePopover();
      run();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);

  return (
    <div
      ref={list}
      id={LIST}
      popover="auto"
      role="dialog"
      aria-label="Keyboard shortcuts"
      onBeforeToggle={() => setListed(currentShortcuts().filter(({ key }) => key))}
      className="popover w-xl"
    >
      <dl className="gap-x-8 md:columns-2">
        {listed.map(({ key, label }) => (
          <div key={key} className="flex break-inside-avoid justify-between gap-2 py-1">
            <dt>{label}</dt>
            <dd className="shrink-0">
              <Key>{key}</Key>
            </dd>
          </div>
        ))}
      </dl>
      <Checkbox
        ref={enabled}
        onChange={({ target }) => localStorage.setItem(OFF, target.checked ? "" : "yes")}
      >
        Use letter shortcuts
      </Checkbox>
    </div>
  );
}

export function ShortcutsButton(): ReactNode {
  return (
    <div className="max-md:hidden">
      <Button
        type="button"
        look="quiet"
        popoverTarget={LIST}
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts (?)"
      >
        <Keyboard />
      </Button>
    </div>
  );
}

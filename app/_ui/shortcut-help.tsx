"use client";

import { Keyboard } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "./button";
import { Checkbox } from "./fields";
import { currentShortcuts, Key, type Shortcut } from "./shortcuts";
import { useKeys } from "./use-keys";

const OFF = "taskbay:shortcuts-off";
const LIST = "shortcuts";

/** Once for the page: runs letter shortcuts, which pause while typing, and holds the list of them that `?` opens. */
export function ShortcutHelp(): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const enabled = useRef<HTMLInputElement>(null);
  const [listed, setListed] = useState<Shortcut[]>([]);
  const paused = useKeys(list, enabled);

  useEffect(() => {
    if (enabled.current) enabled.current.checked = !localStorage.getItem(OFF);
  }, []);

  return (
    <>
      <p role="status" className="toast inset-x-0 top-16 mx-auto">
        {paused && "Shortcuts are paused while you type. Esc resumes them."}
      </p>
      <div
        ref={list}
        id={LIST}
        popover="auto"
        role="dialog"
        aria-label="Keyboard shortcuts"
        onBeforeToggle={() => setListed(currentShortcuts().filter(({ key, label }) => key && label))}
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
    </>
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

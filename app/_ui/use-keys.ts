import { type RefObject, useEffect, useState } from "react";
import { currentShortcuts } from "./shortcuts";

const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";
/** After this long without a key, letters that went nowhere are no longer taken for a sentence. */
const QUIET_MS = 1500;

/**
 * Runs the page's shortcuts, but never from text. Whoever types in a field is typing until they leave it themselves,
 * even if it is taken from under them. Elsewhere, a letter that is no shortcut shows that they are.
 * Returns whether keys are being held back.
 */
export function useKeys(
  help: RefObject<HTMLElement | null>,
  enabled: RefObject<HTMLInputElement | null>,
): boolean {
  const [paused, setPaused] = useState(false);

  useEffect(() => {
    let typing: "in a field" | "astray" | null = null;
    let justRan = false;
    let quiet: number | undefined;

    function note(now: typeof typing): void {
      typing = now;
      clearTimeout(quiet);
      if (now === "astray") quiet = window.setTimeout(note, QUIET_MS, null);
      if (!now) setPaused(false);
    }

    function onKey(event: KeyboardEvent): void {
      const { key = "", target } = event;
      const field = target instanceof Element && target.closest<HTMLElement>(TYPED_IN);
      const covered = [...document.querySelectorAll("dialog[open], :popover-open")].some(
        (one) => one !== help.current,
      );
      const chord = event.metaKey || event.ctrlKey || event.altKey;
      const leaves = key === "Escape" && !event.isComposing;
      // The end of a word whose last letter put the focus on a button.
      if (justRan && key === " " && target instanceof HTMLButtonElement) note("astray");
      justRan = false;

      if (field && leaves && !covered) {
        // A search box would also be emptied.
        event.preventDefault();
        field.blur();
      }
      if (leaves && (typing || field || help.current?.matches(":popover-open"))) return note(null);
      if (field) return void (event.repeat || note(field.closest("dialog") ? null : "in a field"));
      if (covered || !enabled.current?.checked) return;
      if (typing && (key === "Enter" || (key.length === 1 && !chord))) {
        event.preventDefault();
        event.stopPropagation();
        note(typing);
        return setPaused(true);
      }
      if (chord) return;

      const name = leaves ? "Esc" : key.toUpperCase();
      const shortcut = currentShortcuts().find((one) => one.key === name);
      if (!shortcut && /^\p{L}$/u.test(key)) return note("astray");
      const run = key === "?" ? () => help.current?.togglePopover() : shortcut?.run;
      if (!run) return;
      event.preventDefault();
      if (key !== "?") help.current?.hidePopover();
      justRan = true;
      run();
    }

    const stop = new AbortController();
    // Ahead of the page's own handlers, so that a stray Ctrl+Enter reaches none of them.
    const options = { capture: true, signal: stop.signal };
    addEventListener("keydown", onKey, options);
    addEventListener("pointerdown", () => note(null), options);
    addEventListener("submit", () => note(null), options);
    addEventListener(
      "focusin",
      ({ target }) => target instanceof HTMLElement && target.tabIndex >= 0 && note(null),
      options,
    );
    return () => (stop.abort(), clearTimeout(quiet));
  }, [help, enabled]);

  return paused;
}

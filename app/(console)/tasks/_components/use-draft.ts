import { type RefObject, useEffect } from "react";

/** A tab's storage holds a few megabytes in all. */
const MAX_LENGTH = 100_000;

/** Where a message goes, which includes the pause that its author saw. */
type Target = Record<string, string> | null;

/** Keeps unsent text for as long as the tab lives, with what it was written for. Returns the way to save it. */
export function useDraft(
  key: string | undefined,
  field: RefObject<HTMLTextAreaElement | null>,
  restoreTarget: (target: Target) => void,
): (text: string, target: Target) => void {
  useEffect(() => {
    const saved = key && sessionStorage.getItem(key);
    if (!saved || !field.current || field.current.value) return;
    const draft: { text: string; target: Target } = JSON.parse(saved);
    field.current.setRangeText(draft.text, 0, 0, "end");
    restoreTarget(draft.target);
  }, [key, field, restoreTarget]);

  return (text, target) => {
    if (key && text && text.length <= MAX_LENGTH)
      sessionStorage.setItem(key, JSON.stringify({ text, target }));
    else if (key) sessionStorage.removeItem(key);
  };
}

import { type ReactNode, useEffect, useRef } from "react";
import { Field } from "@/app/_ui/fields";
import type { Outcome } from "@/lib/approvals";
import { LIMITS } from "@/lib/platform/limits";
import { CHOICES } from "./choice-bar";

interface Props {
  outcome: Outcome;
  /** Where the drafts are kept in the tab's storage. */
  draftKey: string;
  /** What a refused decision with this outcome had. */
  posted: string | undefined;
}

const keyOf = (draftKey: string, outcome: string): string => `${draftKey}/rationale/${outcome}`;

export function forgetRationales(draftKey: string): void {
  for (const outcome of Object.keys(CHOICES)) sessionStorage.removeItem(keyOf(draftKey, outcome));
}

/** Each outcome has a draft of its own: a reason to reject must never become the note of an approval. */
export function Rationale({ outcome, draftKey, posted }: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const key = keyOf(draftKey, outcome);
  useEffect(() => {
    if (!field.current) return;
    const { value, defaultValue } = field.current;
    // What was typed before the script came is newer than any draft.
    if (value === defaultValue) field.current.value = sessionStorage.getItem(key) ?? value;
    else sessionStorage.setItem(key, value);
  }, [key]);

  return (
    <Field label={outcome === "approve" ? "Your note, if any" : "Your reason"} errorFor="rationale_required">
      <textarea
        ref={field}
        name="rationale"
        dir="auto"
        maxLength={LIMITS.rationaleLength}
        required={outcome !== "approve"}
        defaultValue={posted}
        onChange={({ target }) => sessionStorage.setItem(key, target.value)}
        className="field max-h-28! min-h-touch!"
      />
    </Field>
  );
}

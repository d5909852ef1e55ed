import { type ReactNode, useEffect, useRef } from "react";
import { Field } from "@/app/_ui/fields";
import { LIMITS } from "@/lib/platform/limits";
import type { Choice } from "./choices";

interface Props {
  panel: Choice | null;
  /** Where the draft is kept in the tab's storage. */
  draftKey: string;
  /** What a refused decision had. */
  posted: string | undefined;
}

/** One field for all panels. It is only hidden between them, and so keeps what was typed. */
export function Rationale({ panel, draftKey, posted }: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (field.current) field.current.value ||= sessionStorage.getItem(draftKey) ?? "";
  }, [draftKey]);

  const unused = !panel || panel === "revise";
  return (
    <div hidden={unused}>
      <Field label={panel === "approve" ? "Your note, if any" : "Your reason"}>
        <textarea
          ref={field}
          name="rationale"
          dir="auto"
          maxLength={LIMITS.rationaleLength}
          disabled={unused}
          required={panel !== "approve"}
          defaultValue={posted}
          onChange={({ target }) => sessionStorage.setItem(draftKey, target.value)}
          className="field max-h-28! min-h-touch!"
        />
      </Field>
    </div>
  );
}

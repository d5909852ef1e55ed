"use client";

import type { ReactNode } from "react";
import { Button } from "./button";
import { Field } from "./fields";
import { useHydrated } from "./use-hydrated";

/** The reader's own, once the script runs. */
function useTimeZone(): string {
  return useHydrated() ? Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
}

/** A time typed freely as `when`, or picked as `preset`, with the `timeZone` that it is meant in. */
export function WhenField({
  label,
  verb,
  presets,
}: {
  label: string;
  verb: string;
  presets: string[];
}): ReactNode {
  const zone = useTimeZone();
  return (
    <>
      <div className="flex items-end gap-2">
        <Field label={label} errorFor="invalid_request">
          <input
            name="when"
            maxLength={60}
            autoComplete="off"
            placeholder="2h, 17:00, Friday, 1 March 2027"
            className="field"
          />
        </Field>
        <Button look="primary">{verb}</Button>
      </div>
      <div className="flex flex-wrap gap-2">
        {presets.map((preset) => (
          <Button key={preset} name="preset" value={preset}>
            {preset}
          </Button>
        ))}
      </div>
      <input type="hidden" name="timeZone" value={zone} />
      <p className="text-xs text-ink-3">Times are in {zone.replaceAll("_", " ")}.</p>
    </>
  );
}

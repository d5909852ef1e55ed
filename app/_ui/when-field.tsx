"use client";

import type { ReactNode } from "react";
import { Button } from "./button";
import { InputField } from "./fields";
import { useHydrated } from "./use-hydrated";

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
  // The reader's own, once the script runs.
  const zone = useHydrated() ? Intl.DateTimeFormat().resolvedOptions().timeZone : "UTC";
  return (
    <>
      <div className="flex items-end gap-2">
        <InputField
          label={label}
          errorFor="invalid_request"
          name="when"
          maxLength={60}
          autoComplete="off"
          placeholder="2h, 17:00, Friday, 1 March 2027"
        />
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

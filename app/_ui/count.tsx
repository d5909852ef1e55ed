import type { ReactNode } from "react";

/** Beside a label. None is not shown. */
export function Count({ value }: { value?: number }): ReactNode {
  return (
    !!value && (
      <span className="ms-auto text-xs font-normal tabular-nums">{value > 999 ? "999+" : value}</span>
    )
  );
}

import type { ReactNode } from "react";

/** `most` is where the counting stopped. */
export const formatCount = (value: number, most: number): string =>
  value < most ? String(value) : `${most - 1}+`;

/** Beside a label. None is not shown. */
export function Count({ value, most = 1000 }: { value?: number; most?: number }): ReactNode {
  return (
    !!value && <span className="ms-auto text-xs font-normal tabular-nums">{formatCount(value, most)}</span>
  );
}

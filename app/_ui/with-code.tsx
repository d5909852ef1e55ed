import type { ReactNode } from "react";

/** A message in which `backticks` mark what to type. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <code key={at} className="rounded-sm bg-fill px-1 font-mono text-xs text-ink">
        {piece}
      </code>
    ),
  );
}

import type { ReactNode } from "react";

/** What takes no room, looks like a space, or changes the direction of the text around it. */
const UNSEEN = /((?:(?![\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])+)/u;

const codeOf = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** Text that someone will rely on: all of it, with nothing in it that cannot be seen. */
export function Exact({ text }: { text: string }): ReactNode {
  return (
    <bdi dir="ltr" className="wrap-anywhere whitespace-pre-wrap">
      {text.split(UNSEEN).map((piece, at) =>
        at % 2 === 0 ? (
          piece
        ) : (
          <mark key={at} className="mx-0.5 rounded-sm bg-warning-soft px-1 font-mono text-2xs text-warning">
            {[...piece].map(codeOf).join(" ")}
          </mark>
        ),
      )}
    </bdi>
  );
}

/** Text gets quotes wherever it could otherwise pass for a number, for nothing, or for itself without its spaces. */
export function quotedIfAmbiguous(text: string): string {
  return /^(true|false|null|[\d\s.,+-]*)$|^[\s"[{]|\s$/.test(text) ? `"${text}"` : text;
}

export function ExactValue({ value }: { value: unknown }): ReactNode {
  if (value === undefined) return <span className="text-ink-3">Not set</span>;
  if (typeof value === "string") return <Exact text={quotedIfAmbiguous(value)} />;
  return (
    <span className={typeof value === "object" ? "font-mono text-xs" : "font-medium tabular-nums"}>
      <Exact text={JSON.stringify(value, null, 2)} />
    </span>
  );
}

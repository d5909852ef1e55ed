"use client";

import { memo, type ReactNode, useMemo, useState } from "react";
import { JsonTree } from "@/app/_ui/json-tree";
import { Markdown } from "@/app/_ui/markdown";
import { hasMarkup } from "@/app/_ui/markdown-as-sent";
import { PlainText } from "@/app/_ui/plain-text";
import { Media } from "@/app/_ui/media";
import { readTable } from "@/app/_ui/read-table";
import { TextTable } from "@/app/_ui/text-table";
import { type Format, readJson } from "./formats";
import { piecesOf } from "./pieces";

interface Props {
  text: string;
  format: Format;
  name?: string;
}

/** A text in its format. Memoized, since a live refresh brings the same text again. */
export const TextView = memo(function TextView({ text, format, name }: Props): ReactNode {
  const [asSource, setAsSource] = useState<boolean | null>(null);
  const whole = useMemo(() => wholeView({ text, format, name }), [text, format, name]);
  const isProse = format === "markdown" || format === "plain";
  const showsSource = asSource ?? format === "plain";
  const source = <Running text={text} format={isProse ? "plain" : "code"} />;
  // Many agents call their Markdown plain text, so that too can be shown formatted.
  const formatted = isProse ? <Running text={text} format="markdown" /> : whole;
  return (
    <div>
      {showsSource ? source : (formatted ?? source)}
      {(isProse ? hasMarkup(text) : whole) && (
        <button type="button" className="link py-1 text-xs" onClick={() => setAsSource(!showsSource)}>
          {showsSource ? "Show formatted" : "Show source"}
        </button>
      )}
    </div>
  );
});

/** Null for running text, and for one that is not what its format says. */
function wholeView({ text, format, name }: Props): ReactNode {
  switch (format) {
    case "json": {
      const value = readJson(text);
      return value === undefined ? null : <JsonTree value={value} />;
    }
    case "csv": {
      const rows = readTable(text);
      return rows && <TextTable label={name ?? "Table"} rows={rows} />;
    }
    case "svg":
      return (
        <Media
          kind="image"
          name={name ?? "Drawing"}
          src={`data:image/svg+xml,${encodeURIComponent(text.trim().toWellFormed())}`}
        />
      );
    default:
      return null;
  }
}

function Running({ text, format }: Props): ReactNode {
  const [shown, setShown] = useState(1);
  const pieces = useMemo(() => piecesOf(text, format), [text, format]);
  const View = format === "markdown" ? Markdown : format === "plain" ? PlainText : Code;
  return (
    <div className="space-y-2">
      {pieces.slice(0, shown).map((piece, at) => (
        <View key={at} text={piece} />
      ))}
      {pieces.length > shown && (
        <button type="button" className="link py-1 text-xs" onClick={() => setShown(shown + 1)}>
          Show more ({shown} of {pieces.length} sections shown)
        </button>
      )}
    </div>
  );
}

function Code({ text }: { text: string }): ReactNode {
  return (
    <pre
      dir="ltr"
      className="rounded-md bg-canvas p-3 font-mono text-xs leading-4.5 wrap-anywhere whitespace-pre-wrap"
    >
      <code>{text}</code>
    </pre>
  );
}

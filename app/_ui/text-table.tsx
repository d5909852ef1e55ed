"use client";

import { type ReactNode, useState } from "react";
import { plural } from "@/lib/platform/plural";

const ROWS_AT_ONCE = 50;

/** Rows of text under the first of them. They need not be equally long. */
export function TextTable({ label, rows }: { label: string; rows: string[][] }): ReactNode {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const [header = [], ...body] = rows.slice(0, shown + 1);
  const width = body.reduce((most, row) => Math.max(most, row.length), header.length);
  const cellsOf = (row: string[], Cell: "th" | "td"): ReactNode =>
    Array.from({ length: width }, (_, at) => (
      <Cell key={at} className="px-3 py-1.5 text-start align-top font-[inherit]">
        <div dir="auto" className="w-max max-w-80 wrap-anywhere whitespace-pre-wrap">
          {row[at]}
        </div>
      </Cell>
    ));
  const total = rows.length - 1;
  return (
    <div className="space-y-1">
      <div role="group" aria-label={label} tabIndex={0} className="max-h-96 overflow-auto rounded-md border">
        <table className="w-full text-sm tabular-nums">
          <thead className="sticky top-0 bg-subtle text-xs font-medium text-ink-2">
            <tr>{cellsOf(header, "th")}</tr>
          </thead>
          <tbody>
            {body.map((row, at) => (
              <tr key={at} className="border-t">
                {cellsOf(row, "td")}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {total > shown && (
        <p className="text-xs text-ink-3">
          {shown} of {plural(total, "row")}.{" "}
          <button type="button" className="link py-1" onClick={() => setShown(shown * 2)}>
            Show more rows
          </button>
        </p>
      )}
    </div>
  );
}

"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";

/** Several lines to paste somewhere. One click selects them all, for a browser that offers no clipboard. */
export function CodeBlock({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <figure
      aria-label={label}
      className="flex items-start gap-2 rounded-lg border bg-subtle p-3 max-md:flex-col"
    >
      <pre
        dir="ltr"
        className="min-w-0 flex-1 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap select-all"
      >
        {text}
      </pre>
      <Button type="button" onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
        {copied === text ? <Check /> : <Copy />}
        {copied === text ? "Copied" : "Copy"}
      </Button>
    </figure>
  );
}

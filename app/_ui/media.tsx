"use client";

import { type ReactNode, useState } from "react";
import { Button } from "./button";

interface Props {
  src: string;
  name: string;
}

/** An image, a sound or a film. As an image, an SVG runs no script and loads nothing. */
export function Media({ kind, src, name }: Props & { kind: "image" | "audio" | "video" }): ReactNode {
  const [failed, setFailed] = useState<string | null>(null);
  if (failed === src) return <p className="text-xs text-ink-3">This browser cannot open the {kind}.</p>;
  const source = { src, onError: () => setFailed(src) };
  const player = { ...source, controls: true, preload: "metadata", "aria-label": name };
  switch (kind) {
    case "image":
      // White, because a drawing with no background of its own is usually black.
      // eslint-disable-next-line @next/next/no-img-element -- The optimizer would fetch it without the reader's grants.
      return <img {...source} alt={name} className="max-h-120 max-w-full rounded-md bg-[#fff]" />;
    case "audio":
      return <audio {...player} className="w-full" />;
    case "video":
      return <video {...player} playsInline className="max-h-120 w-full rounded-md" />;
  }
}

/** Only on request: a browser's viewer takes the focus, and a browser without one starts a download. */
export function Pdf({ src, name }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-3">
        {navigator.pdfViewerEnabled && (
          <Button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? "Hide" : "Show"} the PDF
          </Button>
        )}
        <a href={src} target="_blank" className="link py-1">
          Open in a new tab
        </a>
      </div>
      {open && <iframe src={src} title={name} className="h-[70vh] w-full rounded-md border" />}
    </div>
  );
}

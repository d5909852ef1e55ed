"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import { formatBytes } from "@/app/_ui/format";
import { Media, Pdf } from "@/app/_ui/media";
import { type Format, formatOf } from "./formats";
import { TextView } from "./text-view";

const MAX_TEXT_BYTES = 2_000_000;

interface Props {
  src: string;
  size: number;
  filename: string;
  mediaType?: string;
}

type Preview =
  | { kind: "text"; text: string; format: Format }
  | { kind: "image" | "audio" | "video" | "pdf" | "opaque" | "failed" };

/** The browser reads the file, once and only when it comes into view, so a refresh of the page reads none. */
export function FilePreview({ src, size, filename, mediaType }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [preview, setPreview] = useState<Preview | null>(null);

  useEffect(() => {
    if (preview || !box.current) return;
    const stop = new AbortController();
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      load({ src, size, filename, mediaType }, stop.signal).then(setPreview, () => {
        if (!stop.signal.aborted) setPreview({ kind: "failed" });
      });
    });
    observer.observe(box.current);
    return () => {
      observer.disconnect();
      stop.abort();
    };
  }, [preview, src, size, filename, mediaType]);

  const note = (text: ReactNode): ReactNode => <p className="text-xs text-ink-3">{text}</p>;
  function view(): ReactNode {
    if (!preview) return note("Loading the preview…");
    switch (preview.kind) {
      case "opaque":
        return note("There is no preview for this kind of file.");
      case "failed":
        return note(
          <>
            The preview could not be loaded.{" "}
            <button type="button" className="link py-1" onClick={() => setPreview(null)}>
              Try again
            </button>
          </>,
        );
      case "pdf":
        return <Pdf src={src} name={filename} />;
      case "text":
        return (
          <>
            <div
              role="group"
              aria-label={`Preview of ${filename}`}
              tabIndex={0}
              className="max-h-120 overflow-auto"
            >
              <TextView text={preview.text} format={preview.format} name={filename} />
            </div>
            {size > MAX_TEXT_BYTES &&
              note(`These are the first ${formatBytes(MAX_TEXT_BYTES)}. The download has all of it.`)}
          </>
        );
      default:
        return <Media kind={preview.kind} src={src} name={filename} />;
    }
  }
  return (
    <div ref={box} className="space-y-1 border-t p-3">
      {view()}
    </div>
  );
}

async function load({ src, size, ...labels }: Props, signal: AbortSignal): Promise<Preview> {
  const response = await fetch(src, { signal, headers: { range: `bytes=0-${MAX_TEXT_BYTES - 1}` } });
  if (!response.ok) return { kind: "failed" };
  const type = response.headers.get("content-type") ?? "";
  if (type.startsWith("text/")) {
    const read = await response.text();
    // A row that was cut short would show a wrong value.
    const text = size > MAX_TEXT_BYTES ? read.slice(0, read.lastIndexOf("\n") + 1) || read : read;
    return { kind: "text", text, format: formatOf(text, labels, "code") };
  }
  await response.body?.cancel();
  if (type === "application/pdf") return { kind: "pdf" };
  return { kind: (["image", "audio", "video"] as const).find((kind) => type.startsWith(kind)) ?? "opaque" };
}

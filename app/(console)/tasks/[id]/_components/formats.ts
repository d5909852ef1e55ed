import { hasRoundedNumber, isTooDeep } from "@/lib/platform/json";
import { tryParseJson } from "@/lib/platform/loose-json";

export type Format = "markdown" | "plain" | "code" | "json" | "csv" | "svg";

/** Whether it makes sense only in one piece. */
export const isWhole = (format: Format): boolean => format === "json" || format === "csv" || format === "svg";

export interface Labels {
  mediaType?: string;
  filename?: string;
}

/** Types that senders give when they do not know, or do not care. */
const VAGUE = /^(|text|text\/plain|application\/octet-stream)$/;

/**
 * How to show a text. What it plainly is counts first, then its name, and its media type last, since that is
 * wrong most often. `prose` is for a text that nothing marks as anything else.
 */
export function formatOf(text: string, { mediaType = "", filename = "" }: Labels, prose: Format): Format {
  const type = mediaType.replace(/;.*/s, "").trim().toLowerCase();
  const extension = /\.([a-z][a-z\d]{0,7})$/i.exec(filename)?.[1]?.toLowerCase();
  const content = text.trim();
  if (readJson(content) !== undefined) return "json";
  if (/^[[{]/.test(content) && tryParseJson(content) !== undefined) return "code";
  if (isSvg(content)) return "svg";
  if (extension === "csv" || extension === "tsv") return "csv";
  if (extension === "md" || extension === "markdown") return "markdown";
  if (/\/(csv|tab-separated-values)$/.test(type)) return "csv";
  if (/\/(x-)?markdown$/.test(type)) return "markdown";
  if (!VAGUE.test(type) || (extension && extension !== "txt")) return "code";
  if (/^<(!doctype html|html|\?xml)\b/i.test(content)) return "code";
  return prose === "markdown" && (type === "text/plain" || extension) ? "plain" : prose;
}

function isSvg(content: string): boolean {
  return content.endsWith("</svg>") && /^(<[?!][^>]*>\s*){0,10}<svg\s/.test(content);
}

/** An object or a list. Undefined for anything else, and for JSON that a tree would not show as it is. */
export function readJson(text: string): unknown {
  const content = text.trim();
  if (!/^[[{]/.test(content)) return undefined;
  const value = tryParseJson(content);
  return value === undefined || isTooDeep(value) || hasRoundedNumber(content) || losesKeys(content, value)
    ? undefined
    : value;
}

/** Parsing keeps only the last of two equal keys, and puts keys that are numbers first. */
function losesKeys(json: string, value: unknown): boolean {
  const keysIn = (text: string): string =>
    [...text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g)]
      .flatMap(([, name = "", colon]) => (colon ? JSON.stringify(tryParseJson(name)) : []))
      .join();
  return keysIn(json) !== keysIn(JSON.stringify(value));
}

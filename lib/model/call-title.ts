import { excerpt, type JsonObject } from "@/lib/platform/json";

/** From the arguments, never from the summary, which is only the caller's claim. */
export function titleOfCall(tool: string, args: JsonObject): string {
  const shown = (value: unknown): string =>
    excerpt(typeof value === "string" ? value : JSON.stringify(value), 50);
  const what =
    typeof args.command === "string"
      ? args.command
      : Object.entries(args)
          .slice(0, 5)
          .map(([name, value]) => `${excerpt(name, 40)} ${shown(value)}`)
          .join(", ");
  const title = excerpt(`Run${tool === "run" ? "" : ` ${tool}`}${what && `: ${what}`}`, 120);
  // Lists show a title as it is, so it must have nothing that hides text or turns it round.
  return title.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}

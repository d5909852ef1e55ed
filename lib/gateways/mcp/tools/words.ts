import type { CallView } from "@/lib/calls";
import { digestOf } from "@/lib/platform/ids";
import { excerpt, type JsonObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import type { Answer } from "@/lib/protocols/mcp/messages";

/** What the gateway tells a model. Each text says whether the tool ran, and what to do next. */

export const toolError = (text: string): { result: JsonObject } => ({
  result: { content: [{ type: "text", text }], isError: true },
});

export const waitingAt = ({ url }: CallView): string => `Waiting for approval in Taskbay: ${url}`;

export function stillWaits({ url, verdict }: CallView): Answer {
  if (verdict === "approved")
    return toolError(
      "This call has been approved, but has not run. Make the same call again, with the same arguments, to run it.",
    );
  return toolError(
    `This call has not run. It still waits for a person's approval in Taskbay: ${url}\nMake the same call again, with the same arguments, to go on waiting. It will run once, when it is approved.`,
  );
}

export function refusalOf({ verdict, reason, approvalId }: CallView): string {
  if (verdict === "changes_requested")
    return `This call did not run. A reviewer asked for changes: ${reason}`;
  if (verdict !== "rejected") return `This call did not run. ${reason}`;
  const who = approvalId ? "A reviewer rejected it: " : "";
  return `This call did not run. ${who}${reason}\nDo not try to do the same in another way.`;
}

export const unknownTool = (name: string): Answer =>
  toolError(
    `This server has no tool named ${JSON.stringify(excerpt(name, 200))}, so nothing ran. Use a name from its list, exactly as it is written there. Taskbay also refuses a tool that is listed twice, or whose definition is malformed or over ${LIMITS.toolDefinitionBytes / 1024} KiB.`,
  );

export const OUTCOME_UNKNOWN =
  "The outcome of this call is unknown: it was allowed, but no result came back, so the tool may have run. Check its effects before you do anything else. Taskbay does not repeat it, and gives this answer to the same call for 15 minutes.";

export const STILL_RUNNING =
  "The same call was made earlier and is still running, so this one did not run. Make it again to get that result.";

export const ERASED = "This call ran, but its result has been erased from Taskbay.";

export const tooLargeToKeep = (succeeded: boolean): string =>
  `This call ran and ${succeeded ? "succeeded" : "failed"}, but its result was too large for Taskbay to keep.`;

export const NOT_RUN_AGAIN =
  "Taskbay: this is the result of the same call, made earlier. The tool did not run a second time.";

/** Undefined when nothing was changed. */
export function describeEdit(proposed: JsonObject, allowed: JsonObject): string | undefined {
  const shown = (value: unknown): string => excerpt(JSON.stringify(value), 1000);
  const changes = Object.keys({ ...proposed, ...allowed }).flatMap((name) => {
    if (!Object.hasOwn(allowed, name)) return `${name} was removed`;
    if (!Object.hasOwn(proposed, name)) return `${name} was added as ${shown(allowed[name])}`;
    if (digestOf([proposed[name]]) === digestOf([allowed[name]])) return [];
    return `${name} was changed from ${shown(proposed[name])} to ${shown(allowed[name])}`;
  });
  return changes.length > 0
    ? `Taskbay: a reviewer edited this call before it ran: ${changes.join("; ")}.`
    : undefined;
}

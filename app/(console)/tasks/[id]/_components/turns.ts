import { A2UI_TYPES } from "@/lib/model/a2ui/in-parts";
import type { Form } from "@/lib/model/forms/form";
import { dataOfType, type Part } from "@/lib/model/parts";
import { isObject } from "@/lib/platform/json";
import { LIMITS } from "@/lib/platform/limits";
import { reader, type ToolStep } from "@/lib/protocols";
import type { TaskView } from "@/lib/tasks";

export type Content =
  | { type: "text"; text: string; mediaType?: string; filename?: string }
  | { type: "data"; data: unknown; filename?: string }
  | { type: "ask"; data: unknown; form?: Form }
  | { type: "answers"; answers: Answer[] }
  | { type: "surface"; data: unknown[] }
  | { type: "file"; url: string; mediaType?: string; filename?: string }
  | ToolCall;

/** One value of a form that a person has sent. */
interface Answer {
  label: string;
  text: string;
}

export interface ToolCall {
  type: "tool";
  name: string;
  args?: unknown;
  result?: unknown;
}

export type Item = { key: string; at: string; contents: Content[] } & (
  | { type: "message"; messageId: string; fromAgent: boolean }
  | { type: "artifact"; artifactId: string; name: string | null; description: string | null; ended: boolean }
);

/** What one side says before the other speaks. */
export interface Turn {
  key: string;
  at: string;
  fromAgent: boolean;
  items: Item[];
}

/**
 * Arranges a task for reading: in order, by speaker, with each tool's result folded into its call, and each
 * form's values under its labels. `startForm` is the one that the first message may have filled in.
 */
export function turnsOf(
  { messages, artifacts }: Pick<TaskView, "messages" | "artifacts">,
  startForm?: Form | null,
): Turn[] {
  let form = startForm;
  const calls = new Map<string, ToolCall>();
  const turns: Turn[] = [];
  for (const source of [...messages, ...artifacts].sort((one, other) => one.position - other.position)) {
    const placed = { key: String(source.position), at: source.createdAt };
    // A decision can look like the result of a call, and is a turn of its own all the same.
    const fromAgent = !("role" in source) || source.role === "ROLE_AGENT";
    const known = fromAgent ? calls : new Map<string, ToolCall>();
    const contents = contentsOf(source.parts, known, "messageId" in source ? "\n\n" : "").map((content) => {
      if (fromAgent && content.type === "ask") form = content.form;
      return !fromAgent && form && content.type === "data"
        ? (answersTo(form, content.data) ?? content)
        : content;
    });
    if (contents.length === 0) continue;
    const item: Item =
      "messageId" in source
        ? {
            type: "message",
            messageId: source.messageId,
            fromAgent,
            ...placed,
            contents,
          }
        : {
            type: "artifact",
            artifactId: source.artifactId,
            name: source.name,
            description: source.description,
            ended: source.ended,
            ...placed,
            contents,
          };

    const last = turns.at(-1);
    // Each of a person's messages has a delivery of its own to show.
    if (fromAgent && last?.fromAgent) last.items.push(item);
    // The agent's turn is not keyed by its first item, which can leave the page and would take its state along.
    else turns.push({ ...placed, ...(fromAgent && { key: `after ${last?.key}` }), fromAgent, items: [item] });
  }
  return turns;
}

/** `joint` goes between neighbouring texts: an artifact's are chunks of one, and a message's are paragraphs. */
function contentsOf(parts: Part[], calls: Map<string, ToolCall>, joint: string): Content[] {
  const contents: Content[] = [];
  for (const part of parts) {
    const { text, url, filename, mediaType } = part;
    const tool = reader.toolStepOf(part);
    const last = contents.at(-1);
    if (tool) {
      contents.push(...foldTool(tool, calls));
    } else if (text !== undefined) {
      if (last?.type === "text" && continues(last, part, joint)) last.text += joint + text;
      else if (text) contents.push({ type: "text", text, mediaType, filename });
    } else if (url !== undefined) {
      contents.push({ type: "file", url, mediaType, filename });
    } else if (A2UI_TYPES.some((type) => dataOfType([part], type).length > 0)) {
      if (last?.type === "surface") last.data.push(part.data);
      else contents.push({ type: "surface", data: [part.data] });
    } else {
      // A form or a request for approval has a view of its own.
      const ask = reader.askIn({ parts: [part] }, null, false);
      const form = (ask?.type === "question" && ask.form) || undefined;
      contents.push(
        ask ? { type: "ask", data: part.data, form } : { type: "data", data: part.data, filename },
      );
    }
  }
  return contents;
}

/** A chunk need not repeat the name and type that the first one gave. */
function continues(last: Pick<Part, "mediaType" | "filename">, part: Part, joint: string): boolean {
  const { mediaType, filename } = joint ? part : { ...last, ...part };
  return mediaType === last.mediaType && filename === last.filename;
}

/** Null unless every value belongs to the form, so that nothing which was sent goes unseen. */
function answersTo({ fields }: Form, data: unknown): Content | null {
  if (!isObject(data) || JSON.stringify(data).length > LIMITS.proposalBytes) return null;
  const answers = fields
    .filter(({ name }) => Object.hasOwn(data, name))
    .map(({ name, label, choices }) => {
      const value = data[name];
      const chosen = choices?.find((choice) => choice.value === value)?.label;
      if (typeof value === "boolean") return { label, text: chosen ?? (value ? "Yes" : "No") };
      return { label, text: chosen ?? (typeof value === "string" ? value : JSON.stringify(value, null, 2)) };
    });
  return answers.length > 0 && answers.length === Object.keys(data).length
    ? { type: "answers", answers }
    : null;
}

/** Nothing when the step belongs to a call that is shown already. Agents send one call in several places. */
function foldTool({ step, id, name, value }: ToolStep, calls: Map<string, ToolCall>): ToolCall[] {
  const known = id === null ? undefined : calls.get(id);
  if (known?.name === name) {
    if (step === "call" && JSON.stringify(known.args) === JSON.stringify(value)) return [];
    if (step === "result" && known.result === undefined) {
      known.result = value;
      return [];
    }
  }
  const call: ToolCall = { type: "tool", name, ...(step === "call" ? { args: value } : { result: value }) };
  if (id !== null) calls.set(id, call);
  return [call];
}

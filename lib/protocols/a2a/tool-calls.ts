import type { Part } from "@/lib/model/parts";
import { field, textField } from "@/lib/platform/loose-json";
import type { ToolStep } from "../driver";

/** A2A has no tool call of its own. ADK, and kagent after it, mark a data part as one. */
export function toolStepOf({ data, metadata }: Part): ToolStep | null {
  const type = metadata?.adk_type ?? metadata?.kagent_type;
  const name = textField(data, "name");
  if (!name || (type !== "function_call" && type !== "function_response")) return null;
  const id = textField(data, "id") ?? null;
  return type === "function_call"
    ? { step: "call", id, name, value: field(data, "args") ?? {} }
    : { step: "result", id, name, value: field(data, "response") ?? {} };
}

import { isPlainObject, textOrNull } from "../json.js";
import type { CodingAgent, JsonObject } from "./agents/coding-agent.js";

/** What a coding agent tells a hook, before or after a tool call. */
export interface HookEvent {
  name: string;
  session: string;
  cwd: string;
  tool: string;
  args: JsonObject;
  /** The model's own account of a shell command. */
  description: string | null;
  /** Gemini CLI gives none. */
  toolUseId: string | null;
  transcript: string | null;
  /** All that the agent sent. */
  fields: JsonObject;
}

export function readHookEvent(fields: JsonObject, agent: CodingAgent): HookEvent {
  function required(name: string): string {
    const text = textOrNull(fields[name]);
    if (!text) throw new Error(`The hook's input has no ${name}.`);
    return text;
  }
  const tool = required("tool_name");
  const input = fields.tool_input;
  if (!isPlainObject(input)) throw new Error("The hook's tool_input is not a JSON object.");

  // The description changes nothing that runs, and the model rewords it on each try. As an argument it would make a
  // retry a new request, and get a rejected command asked again.
  const { description, ...others } = input;
  const isShell = tool === agent.shellTool;
  return {
    name: required("hook_event_name"),
    session: required("session_id"),
    cwd: required("cwd"),
    tool,
    args: isShell ? others : input,
    description: isShell ? textOrNull(description) : null,
    toolUseId: textOrNull(fields.tool_use_id),
    transcript: textOrNull(fields.transcript_path),
    fields,
  };
}

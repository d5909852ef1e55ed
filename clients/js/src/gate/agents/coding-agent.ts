import type { HookEvent } from "../hook-event.js";

export type JsonObject = Record<string, unknown>;

interface ToolResult {
  ok: boolean;
  output: unknown;
}

/** All that differs between coding agents. */
export interface CodingAgent {
  name: string;
  title: string;
  beforeEvent: string;
  afterEvents: string[];
  shellTool: string;

  configFolder(): string;
  /** The files in `configFolder` that list hooks. Each gets the same entries. */
  hookFiles: string[];
  /** More files of Taskbay's own in `configFolder`, with their JSON. */
  extraFiles?: Record<string, JsonObject>;
  allowsComments: boolean;
  /** The fields of an entry, besides its type and command. */
  entryFields(when: "before" | "after", timeoutSeconds: number): JsonObject;
  /** The program that runs an entry's command, with `-c`. */
  hookShell(): string;
  /** Does what else the agent needs before it runs entries with these commands. */
  trust?(commands: string[]): Promise<void>;
  /** Says why the agent would skip entries with these commands, if it were started in the current folder. */
  reasonsToSkip(commands: string[]): Promise<string[]>;

  /** The part of the hook's answer that replaces the tool's arguments. It throws if the agent would ignore some. */
  editFields(tool: string, args: JsonObject): JsonObject;
  /** How a tool went, or null if that is unknown. */
  resultOf(event: HookEvent): Promise<ToolResult | null>;
  /** The user's words, if this line of the transcript is the prompt that led to the event. */
  promptIn(line: JsonObject, event: HookEvent): string;
}

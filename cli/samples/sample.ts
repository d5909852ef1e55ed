import type { ScriptSteps } from "./steps";

/** What the person sent. A file that came as a link has no size, because samples fetch nothing. */
export interface SampleInput {
  text: string;
  /** A form's values, or a surface's action. */
  data?: unknown;
  /** Whether a decision sent it. */
  approved: boolean;
  files: { name: string; bytes: number | undefined }[];
}

/** One turn of a task. The task completes when the script returns, unless the script asked a question. */
export type Script = (steps: ScriptSteps, input: SampleInput) => Promise<void>;

export interface Sample {
  slug: string;
  name: string;
  description: `Sample agent: ${string}`;
  skill: { name: string; description: string; examples: string[] };
  outputModes: string[];
  extensions?: { uri: string; params?: object }[];
  /** A reply runs `resume` instead of waking `start`, because a suspended function would not survive a restart. */
  behaviour:
    | { kind: "task"; start: Script; resume?: Script }
    | { kind: "message"; answer(input: SampleInput): string };
}

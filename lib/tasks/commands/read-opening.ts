import { AgentFailure, type Connection, type Frame, type Frames } from "@/lib/protocols";
import type { WirePayload } from "../ledger/entry";

const LOOK_AHEAD = { frames: 10, ms: 3000 };

/** What the fold needs to know about the first frame. */
type Marks = Pick<WirePayload, "direct" | "prelude">;

/**
 * Tells a direct message, which ends the task for good, from a greeting. Agents open a task's stream with a
 * message, and they put a task ID on a direct message although they keep no such task.
 */
export async function readOpening(
  { event }: Frame,
  rest: Frames,
  connection: Connection,
  signal: AbortSignal,
): Promise<Marks> {
  if (event.kind !== "message") return {};
  if (await goesOnAsTask(rest)) return { prelude: true };
  const kept = event.taskId !== null && (await mayKeep(connection, event.taskId, signal));
  return kept ? {} : { direct: true };
}

/** It only looks ahead: the frames, and any failure, are still there to be read. */
async function goesOnAsTask(frames: Frames): Promise<boolean> {
  const seen: Frame[] = [];
  const onlyMessages = (): boolean => seen.every(({ event }) => event.kind === "message");
  while (seen.length < LOOK_AHEAD.frames && onlyMessages()) {
    const frame = await frames.next(LOOK_AHEAD.ms).catch(() => "ended" as const);
    if (typeof frame === "string") break;
    seen.push(frame);
  }
  frames.putBack(seen);
  return !onlyMessages();
}

/** Only the agent's own word makes it false: an outage must not turn a running task into a finished one. */
function mayKeep(connection: Connection, taskId: string, signal: AbortSignal): Promise<boolean> {
  return connection.getTask(taskId, signal).then(
    () => true,
    (error: unknown) =>
      !(error instanceof AgentFailure && ["task_not_found", "unsupported"].includes(error.reason)),
  );
}

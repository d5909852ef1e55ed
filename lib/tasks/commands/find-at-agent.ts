import { type AgentEvent, receivedIds } from "@/lib/model/events";
import { AgentFailure, type Connection } from "@/lib/protocols";
import type { TaskRow } from "../find-task";
import { isOtherTaskWithSameId } from "../following/reconcile";
import type { WireEntry } from "../ledger/entry";
import { toEntry } from "../ledger/to-entry";
import type { TaskCommand } from "./entities";
import { confirms } from "./settle";

export type SearchAtAgent =
  | { proof: WireEntry }
  /** `searched` is false when the agent could not be asked, or keeps no record to search. */
  | { proof: null; searched: boolean; hopeless: boolean; note: string };

/** Looks for proof that the agent got a command: its message in the task's history, or the task canceled. */
export async function findAtAgent(
  connection: Connection,
  { command, task }: { command: TaskCommand; task: TaskRow },
  signal: AbortSignal,
): Promise<SearchAtAgent> {
  try {
    const { remoteTaskId, remoteContextId: contextId } = task.projection;
    const remoteId =
      remoteTaskId ?? (await connection.findTaskOf({ messageId: command.messageId, contextId }, signal));
    const frame = remoteId ? await connection.getTask(remoteId, signal) : null;
    if (frame && (await isOtherTaskWithSameId(task, frame.event)))
      throw new AgentFailure("It has given this task's ID to another.", "refused", "task_not_found");
    if (frame && confirms(frame.event, command)) return { proof: await toEntry(task, frame) };
    const searched = !frame || wouldShow(frame.event, command);
    return { proof: null, searched, hopeless: false, note: "The agent shows no sign of it." };
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;
    const hopeless = error.reason === "unsupported" || error.reason === "task_not_found";
    return { proof: null, searched: false, hopeless, note: `The agent could not say. ${error.message}` };
  }
}

/** A message that had arrived would be in the history, or at least have ended the pause that it answers. */
function wouldShow(event: AgentEvent, { action, pauseId }: TaskCommand): boolean {
  const stillWaits = event.kind === "task" && !!pauseId && event.status.identity === pauseId;
  return action === "cancelTask" || stillWaits || receivedIds(event).length > 0;
}

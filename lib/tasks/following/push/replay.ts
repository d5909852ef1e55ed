import type { Warning } from "@/lib/model/events";
import { isFinished, isPaused } from "@/lib/model/states";
import { type Db, db, sql, transaction } from "@/lib/platform/db";
import { type Lease, leaseLost } from "@/lib/platform/leases";
import { reader } from "@/lib/protocols";
import { append, type Appended } from "../../ledger/append";
import type { Entry, TaskRef, WireEntry } from "../../ledger/entry";
import type { RemoteTask } from "../remote-task";

/** A push only makes Taskbay ask. Where the agent cannot be asked, the pushes are all that there is to go by. */

const FROM_PUSHES: Warning = {
  code: "result_from_pushes",
  message: "The agent forgot the task when it ended. Its result is made from pushes, and may be incomplete.",
};

type Push = WireEntry & { sequence: number };

/** Those that have not counted yet, and that nothing better has followed. */
function unreplayedPushes(db: Db, { id }: TaskRef): Promise<Push[]> {
  return db.query(sql`
    select sequence, event_kind as kind, payload_json as payload from task_events
    where task_id = ${id} and source = 'webhook' and source_key not like 'replay:%' and event_kind <> 'message'
      and sequence > (
        select coalesce(max(case when source = 'webhook' then substr(source_key, 8)::bigint else sequence end), 0)
        from task_events where task_id = ${id}
          and (source_key like 'replay:%' or (source = 'reconcile' and event_kind = 'task.snapshot')))
    order by sequence`);
}

function reportsState(push: WireEntry | undefined, test: typeof isFinished): boolean {
  const event = push && reader.readEvent(push.payload)?.event;
  return !!event && "status" in event && test(event.status.state);
}

/** For an agent that refuses GetTask. Null if there was nothing to replay. */
export async function replayPushes(remote: RemoteTask, lease?: Lease): Promise<Appended | null> {
  return replay(remote, await unreplayedPushes(db(), remote.task), [], lease);
}

/** For an agent that no longer knows the task. Null unless the last thing that it pushed is the task's end. */
export async function replayToEnd(
  remote: RemoteTask,
  lease?: Lease,
): Promise<(Appended & { entry: Entry }) | null> {
  const pushes = await unreplayedPushes(db(), remote.task);
  const entry = pushes.at(-1);
  if (!entry || !reportsState(entry, isFinished)) return null;
  const doubts: Entry[] = entry.kind === "task.snapshot" ? [] : [{ kind: "warning", payload: FROM_PUSHES }];
  const appended = await replay(remote, pushes, doubts, lease);
  return appended && { ...appended, entry };
}

async function replay(
  { task, connection }: RemoteTask,
  pushes: Push[],
  more: Entry[],
  lease?: Lease,
): Promise<Appended | null> {
  // A stream may have brought any of them already, and only a pause or an end is harmless a second time.
  const counted = pushes.filter(
    (push) => !connection.canStream || reportsState(push, isPaused) || reportsState(push, isFinished),
  );
  if (counted.length === 0) return null;
  const replayed = counted.map(({ sequence, kind, payload }) => ({
    entry: { kind, payload: { ...payload, pushed: undefined, besideStream: undefined } },
    source: "webhook" as const,
    key: `replay:${sequence}`,
  }));
  const all = [...replayed, ...more.map((entry) => ({ entry, source: "local" as const }))];
  const observations = all.map((one) => ({ ...one, task, lease }));
  const [appended] = await transaction((tx) => append(tx, observations));
  if (!appended) throw leaseLost();
  return appended;
}

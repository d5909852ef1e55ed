import type { Part } from "@/lib/model/parts";
import { prepared, rowsLike, sql, type Tx } from "@/lib/platform/db";
import type { TaskRef } from "../ledger/entry";
import { assemble, type Assembled, type MessageProgress } from "./message-pieces";
import type { MessageWrite } from "./update";

interface Placed {
  task: TaskRef & { projectionVersion: number };
  write: MessageWrite;
}

interface Key {
  taskId: string;
  remoteMessageId: string;
}

const TABLE = "message_projections";
const WRITTEN = sql`organization_id, task_id, projection_version, remote_message_id, position, role, parts_json, progress_json, created_at`;
const SAME_MESSAGE = sql`(m.task_id, m.projection_version, m.remote_message_id) = (n.task_id, n.projection_version, n.remote_message_id)`;

const keyOf = ({ task, write }: Placed): object => ({
  task_id: task.id,
  projection_version: task.projectionVersion,
  remote_message_id: write.messageId,
});
const contentOf = ({ parts, progress }: Assembled): object => ({
  parts_json: parts,
  progress_json: progress,
});

/** An ID belongs to the first message that has it. An agent may add to its own; a person's stays as it was sent. */
export async function writeMessages(tx: Tx, messages: Placed[]): Promise<void> {
  if (messages.length === 0) return;
  const rows = messages.map((one) => ({
    ...keyOf(one),
    ...contentOf(one.write),
    organization_id: one.task.organizationId,
    position: one.write.position,
    role: one.write.role,
    created_at: one.write.at,
  }));
  // The select sees the table as it was before the insert.
  const stored = await tx.query(
    prepared(sql<Key & { partsJson: Part[]; progressJson: MessageProgress | null }>`
    with n as (select * from ${rowsLike(TABLE, rows)}),
    inserted as (insert into message_projections (${WRITTEN}) select ${WRITTEN} from n order by position on conflict do nothing)
    select m.task_id, m.remote_message_id, m.parts_json, m.progress_json
    from n cross join lateral (select * from message_projections m where ${SAME_MESSAGE} limit 1) m
    where m.role = 'ROLE_AGENT' and n.role = 'ROLE_AGENT'`),
  );
  const before = new Map(
    stored.map((row) => [
      `${row.taskId}/${row.remoteMessageId}`,
      { parts: row.partsJson, progress: row.progressJson ?? {} },
    ]),
  );
  const changed = messages.flatMap((one) => {
    const old = one.write.role === "ROLE_AGENT" && before.get(`${one.task.id}/${one.write.messageId}`);
    if (!old) return [];
    const next = one.write.arrivals.reduce(assemble, old);
    return JSON.stringify(next) === JSON.stringify(old) ? [] : { ...keyOf(one), ...contentOf(next) };
  });
  if (changed.length > 0)
    await tx.query(sql`
      update message_projections m set parts_json = n.parts_json, progress_json = n.progress_json
      from ${rowsLike(TABLE, changed)} n where ${SAME_MESSAGE}`);
}

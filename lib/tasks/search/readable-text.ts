import type { Part } from "@/lib/a2a/model";
import { type Db, sql } from "@/lib/platform/db";
import { LIMITS } from "@/lib/platform/limits";

/** The words of a task, up to the limit: its titles, then its messages, then its artifacts. */
export async function readableText(db: Db, id: string): Promise<string> {
  const current = sql`(task_id, projection_version) = (select id, projection_version from tasks where id = ${id})`;
  const rows = await db.query(sql<{ source: string; parts: Part[] }>`
    with content (section, source, position, parts) as (
      select 1, 'title', 0, json_build_array(json_build_object('text', title)) from tasks where id = ${id}
      union all select 2, id::text, 0, json_build_array(json_build_object('text', title))
        from decision_requests where task_id = ${id}
      union all select 3, remote_artifact_id, 0, json_build_array(json_build_object('filename', name))
        from artifact_projections where ${current}
      union all select 4, position::text, position, parts_json from message_projections where ${current}
      union all select 5, remote_artifact_id, position, parts_json from artifact_segments where ${current})
    select section || source as source, parts from (
      select *, sum(length(parts::text)) over (order by section, position, source) - length(parts::text) as before
      from content) counted
    where before < ${LIMITS.searchedCharacters} order by section, source, position`);

  // A chunk can end in the middle of a word.
  const pieces = rows.flatMap(({ source, parts }, at) => [
    source === rows[at - 1]?.source ? "" : "\n",
    ...parts.map(({ text, filename, data }, place) =>
      text === undefined ? `\n${valuesIn([filename, data]).join("\n")}\n` : place > 0 ? `\n${text}` : text,
    ),
  ]);
  return pieces.join("").slice(0, LIMITS.searchedCharacters);
}

function valuesIn(value: unknown): (string | number)[] {
  if (typeof value === "string" || typeof value === "number") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(valuesIn) : [];
}

import type { ObsoleteRows } from "@/lib/platform/collection";
import { sql } from "@/lib/platform/db";

export const SPENT_FOLLOWING: ObsoleteRows[] = [
  {
    table: "sync_cursors",
    which: sql`(select terminal_at from tasks where id = nullif(spent.resource_key, '')::uuid) is not null`,
  },
  {
    // One that is at rest and unwanted has been taken back, or given up on.
    table: "task_push_registrations",
    which: sql`not desired and coalesce(lease_until, available_at) is null
      and (select terminal_at from tasks where id = spent.task_id) is not null`,
  },
];

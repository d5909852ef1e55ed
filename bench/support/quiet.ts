import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../e2e/support/eventually";

/**
 * Waits for what follows a round, such as notifications and the search index, which would slow the next contender.
 * A task that is still running is indexed only minutes later.
 */
export function quiet({ pool }) {
  // Nobody else can look into PGlite.
  if (!pool) return sleep(4000);
  const left = `select (select count(*) from outbox_messages where status in ('pending', 'processing'))
    + (select count(*) from task_search where coalesce(lease_until, available_at) < now() + interval '1 minute') as count`;
  return eventually(async () => assert.equal((await pool.query(left)).rows[0].count, "0"), 300_000);
}

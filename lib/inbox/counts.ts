import { REQUEST_TITLES } from "@/lib/approvals";
import type { MemberActor } from "@/lib/platform/actor";
import { type Db, only, snapshot, type Sql, sql } from "@/lib/platform/db";
import { LIMITS } from "@/lib/platform/limits";
import { catchUpIndex, countIn, openOrTroubledTasks } from "@/lib/tasks";
import { fromInbox, IN_VIEW } from "./items.sql";
import { byUrgency, countUrgent, historyOf } from "./pages.sql";
import type { Counts, ItemFilter, View, ViewFilter } from "./schemas";

async function count(db: Db, actor: MemberActor, filter: ViewFilter, most: number): Promise<number> {
  if (!byUrgency(filter.view)) return countIn(db, historyOf(actor, filter), most);
  return only(await db.query(countUrgent(actor, filter, most))).count;
}

export function countItems(actor: MemberActor, filter: ViewFilter, most: number): Promise<number> {
  return snapshot((db) => count(db, actor, filter, most));
}

export async function countViews(actor: MemberActor, narrowing: ItemFilter): Promise<Counts> {
  if (narrowing.q) await catchUpIndex(actor, REQUEST_TITLES);
  const roughly = (view: View): Sql =>
    sql`least(count(*) filter (where ${IN_VIEW[view].roughly}), ${LIMITS.counted}) as ${sql.id(view)}`;
  return snapshot(async (db) => {
    // One pass settles the views that need no item, and shows which of the others are empty.
    const live = only(
      await db.query(sql<Omit<Counts, "done" | "all">>`
        select ${sql.join((["needs-you", "mine", "overdue", "active", "snoozed"] as const).map(roughly))}
        ${fromInbox(actor, openOrTroubledTasks({ actor, ...narrowing }), { ...narrowing, view: "all" }, "exactly")}`),
    );
    const exactly = (view: View): Promise<number> => count(db, actor, { ...narrowing, view }, LIMITS.counted);
    const done = await exactly("done");
    return {
      "needs-you": live["needs-you"] && (await exactly("needs-you")),
      mine: live.mine,
      overdue: live.overdue,
      active: live.active,
      done,
      all: Math.min(live.active + done, LIMITS.counted),
      snoozed: live.snoozed && (await exactly("snoozed")),
    };
  });
}

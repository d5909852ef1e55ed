import { beforeAll, describe, expect, test } from "vitest";
import { randomFor } from "@/e2e/chaos/random";
import { runUntil } from "@/e2e/support/drain";
import { granted } from "@/e2e/support/members";
import { openWithTeams } from "@/e2e/support/team";
import { countViews, listInbox } from "@/lib/inbox";
import { claimTask } from "@/lib/ownership";
import { db, sql } from "@/lib/platform/db";
import { LIMITS } from "@/lib/platform/limits";
import { listTasks } from "@/lib/tasks";
import { listAuditEvents } from "./audit";

/** A list finds its page among the latest rows, or else in an index. Wherever that line runs, the list is the same. */

const bay = openWithTeams({ settings: { A2A_LEASE_SECONDS: "600" } });
const tasks = [];
let desks, readers;

beforeAll(async () => {
  const random = randomFor(1, "lists");
  desks = [await bay.desk(), await bay.desk(), await bay.desk()];
  const [busy, , quiet] = desks;
  const wide = await granted(await busy.member("Wide"), quiet.id, "operate");
  const own = await busy.member("Own", "operate", { ownTasksOnly: true });
  readers = {
    administrator: [bay.admin, () => true],
    "two agents": [wide, ({ desk }) => desk === busy || desk === quiet],
    "a quiet agent": [await quiet.member("Quiet"), ({ desk }) => desk === quiet],
    "own tasks": [own, ({ starter }) => starter === own],
  };
  for (let at = 0; at < 18; at++) {
    const desk = at % 7 === 0 ? quiet : random.pick([busy, busy, desks[1]]);
    const starter = desk === busy ? random.pick([own, wide]) : bay.admin;
    const fate = random.pick(["Finish", "Finish", "Break", "Plan"]);
    const title = `${fate} the ${at % 4 === 0 ? "zeppelin" : "invoice"}`;
    const id = await desk.task(starter, title);
    if (fate === "Plan") await claimTask(starter, id);
    tasks.unshift({ id, desk, starter, title, fate, ended: fate !== "Plan" });
  }
  await runUntil(async () =>
    expect(await countViews(bay.admin, { q: "the" })).toMatchObject({ all: tasks.length }),
  );
});

async function everyId(list, actor, query, cursor) {
  const { items, next } = await list(actor, { ...query, limit: 3, cursor });
  const rest = next ? await everyId(list, actor, query, next) : [];
  return [...items.map(({ id, taskId }) => id ?? taskId), ...rest];
}

describe.each([1, 6, 1000])("when the latest %i rows are tried first", (reach) => {
  beforeAll(() => {
    const usual = { ...LIMITS };
    Object.assign(LIMITS, { latestTasks: reach, latestFacts: reach });
    return () => Object.assign(LIMITS, usual);
  });

  test.each(["administrator", "two agents", "a quiet agent", "own tasks"])("%s", async (name) => {
    const [actor, mayRead] = readers[name];
    const ids = (holds) => tasks.filter((task) => mayRead(task) && holds(task)).map(({ id }) => id);
    const rare = ({ title }) => title.includes("zeppelin");
    const ofQuiet = ({ desk }) => desk === desks[2];
    const lists = [
      [listTasks, {}, () => true],
      [listTasks, { status: "failed" }, ({ fate }) => fate === "Break"],
      [listTasks, { q: "EPPEL th" }, rare],
      [listTasks, { agentId: desks[2].id }, ofQuiet],
      [listInbox, { view: "all", q: "zep" }, rare],
      [listInbox, { view: "all", owner: "me" }, ({ starter, ended }) => starter === actor && !ended],
      [listInbox, { view: "active", q: "invoice" }, (task) => !task.ended && !rare(task)],
      [listInbox, { view: "done" }, ({ ended }) => ended],
      [listInbox, { view: "done", q: "the", agentId: desks[2].id }, (task) => task.ended && ofQuiet(task)],
    ];
    for (const [list, query, holds] of lists)
      expect(await everyId(list, actor, query), JSON.stringify(query)).toEqual(ids(holds));

    expect(await countViews(actor, { q: "invoice" })).toMatchObject({
      done: ids((task) => task.ended && !rare(task)).length,
      all: ids((task) => !rare(task)).length,
    });

    const action = "task.finished";
    const facts = await db().query(sql`
      select id from security_audit_events
      where action = ${action} and task_id = any(${ids(() => true)}::uuid[]) order by sequence desc`);
    expect(facts.length).toBe(ids(({ ended }) => ended).length);
    expect(await everyId(listAuditEvents, actor, { action })).toEqual(facts.map(({ id }) => id));
  });
});

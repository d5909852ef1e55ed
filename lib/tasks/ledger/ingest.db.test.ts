import { describe, expect, onTestFinished, test } from "vitest";
import { openWithAgents, refusal, textsOf } from "@/e2e/support/tasks";
import { artifact, chunk, says, status, task as remote } from "@/e2e/support/wire";
import { db, sql, transaction } from "@/lib/platform/db";
import { adoptStream } from "../following/subscriptions";
import { ingest } from "./ingest";

const bay = openWithAgents({ worker: false });

const newTask = async () => bay.start(await bay.connect());
const textOf = async (task) => textsOf((await task.view()).artifacts).join("");
const streamOf = (task) => transaction((tx) => adoptStream(tx, task));

/** Hands all of the events over in one turn of the event loop, and gives each one's fate. */
async function together(...events) {
  const observations = await Promise.all(events.map(([task, event, more]) => task.observation(event, more)));
  return Promise.all(observations.map((observation) => refusal(ingest(observation))));
}

const transactionsOf = (tasks) =>
  db().query(sql`
    select count(*) as events from task_events
    where source = 'stream' and task_id = any(${tasks.map(({ id }) => id)}::uuid[]) group by xmin::text order by 1`);

async function oneByOne(task, events, more) {
  for (const event of events) await ingest(await task.observation(event, more));
}

describe("group commit", () => {
  test("many events of many tasks share one transaction, and keep their order", async () => {
    const tasks = [await newTask(), await newTask(), await newTask()];
    const words = Array.from({ length: 100 }, (_, at) => `${at} `);
    await together(...words.flatMap((word) => tasks.map((task) => [task, chunk(word)])));

    expect(await transactionsOf(tasks)).toEqual([{ events: 300 }]);
    for (const task of tasks) expect(await textOf(task)).toBe(words.join(""));
  });

  test("a batch so large that it is shared out keeps each task's order", async () => {
    const tasks = [await newTask(), await newTask(), await newTask()];
    const words = Array.from({ length: 150 }, (_, at) => `${at} `);
    await together(...words.flatMap((word) => tasks.map((task) => [task, chunk(word)])));

    expect(await transactionsOf(tasks)).toEqual([{ events: 150 }, { events: 300 }]);
    for (const task of tasks) expect(await textOf(task)).toBe(words.join(""));
  });

  test("what an agent wrote stays whole, whatever separates the values of a batch", async () => {
    const task = await newTask();
    const odd = ["a\nb", "NULL", '"{,}"', "\\", " "];
    await together(
      ...odd.map((text) => [
        task,
        { artifactUpdate: { artifact: { ...artifact(text, text), name: text } } },
        { key: text },
      ]),
    );
    expect((await task.view()).artifacts).toMatchObject(
      odd.map((text) => ({ artifactId: text, parts: [{ text }] })),
    );
  });

  test.each([1, 400])("an event that the database refuses fails alone, beside %i more", async (count) => {
    await db().query(sql`alter table task_events add constraint picky check (source_key <> 'bad')`);
    onTestFinished(() => db().query(sql`alter table task_events drop constraint picky`));
    const [one, other] = [await newTask(), await newTask()];
    const fates = await together(
      [one, chunk("a")],
      [other, chunk("x")],
      [one, chunk("!"), { key: "bad" }],
      ...Array(count).fill([other, chunk("y")]),
      [one, chunk("b")],
    );
    expect(fates.flatMap((fate, at) => (fate === "accepted" ? [] : at))).toEqual([2]);
    expect([await textOf(one), await textOf(other), (await one.view()).eventCount]).toEqual([
      "ab",
      `x${"y".repeat(count)}`,
      3,
    ]);
  });

  test("an event counts once under its key, in the same batch or a later one", async () => {
    const task = await newTask();
    const keyed = (key) => [task, chunk("ha"), { key }];
    await together(keyed("s:1"), keyed("s:1"), keyed("s:2"));
    await together(keyed("s:2"));
    expect([await textOf(task), (await task.view()).eventCount]).toEqual(["haha", 3]);
  });
});

describe("a snapshot", () => {
  const poll = { source: "reconcile" };

  test("that is unchanged writes nothing, whatever its wrapper and the order of its keys", async () => {
    const task = await newTask();
    const snapshot = remote("WORKING", { text: "A" });
    const row = () => db().query(sql`select xmin::text, * from tasks where id = ${task.id}`);
    await oneByOne(task, [snapshot], poll);
    const before = await row();
    await oneByOne(task, [snapshot, { task: snapshot }, { artifacts: null, ...snapshot }], poll);
    expect(await row()).toEqual(before);
    expect(await task.events()).toHaveLength(2);
  });

  test("that was seen before counts again once something else has happened", async () => {
    const task = await newTask();
    const working = remote("WORKING");
    await oneByOne(task, [working, status("AUTH_REQUIRED"), working], poll);
    expect((await task.view()).state).toBe("TASK_STATE_WORKING");
  });

  test("leaves artifacts to a live stream, and replaces them once that has lost its lease", async () => {
    const task = await newTask();
    const lease = await streamOf(task);
    const ahead = remote("WORKING", { text: "ABC" });
    await oneByOne(task, [chunk("A")], { lease });
    await oneByOne(task, [ahead], poll);
    await oneByOne(task, [chunk("B")], { lease });
    await oneByOne(task, [ahead], poll);
    expect(await textOf(task)).toBe("AB");

    await db().query(sql`update task_subscriptions set lease_until = now() where task_id = ${task.id}`);
    await oneByOne(task, [ahead], poll);
    expect(await textOf(task)).toBe("ABC");
  });
});

test("a stream that has lost its lease appends nothing", async () => {
  const task = await newTask();
  const [old, current] = [await streamOf(task), await streamOf(task)];
  const fates = await together(
    [task, chunk("old"), { lease: old }],
    [task, chunk("new"), { lease: current }],
    [task, status("FAILED"), { lease: old }],
  );
  expect(fates).toEqual(["lease_lost", "accepted", "lease_lost"]);
  expect([await textOf(task), (await task.events()).length]).toEqual(["new", 2]);
});

test.each([
  ["its last chunk", chunk("", { lastChunk: true })],
  ["the end of the task", status("FAILED")],
])("an artifact's chunks are a row each until %s merges them", async (_, ending) => {
  const task = await newTask();
  const segments = () =>
    db().query(sql`select parts_json as parts from artifact_segments where task_id = ${task.id}`);
  await oneByOne(task, [chunk("a"), chunk("b"), chunk("c")]);
  expect(await segments()).toHaveLength(3);
  await oneByOne(task, [ending]);
  expect(await segments()).toEqual([{ parts: [{ text: "abc" }] }]);
});

test("chunks leave the projection's row alone, and what follows them still comes after them", async () => {
  const task = await newTask();
  const row = () => db().query(sql`select xmin::text from task_projections where task_id = ${task.id}`);
  await oneByOne(task, [chunk("a")]);
  const before = await row();
  await oneByOne(task, [chunk("b"), chunk("x", { artifactId: "second" })]);
  expect(await row()).toEqual(before);

  await oneByOne(task, [status("WORKING", says("m1", "Halfway")), chunk("c")]);
  const { messages, artifacts } = await task.view();
  expect([...messages, ...artifacts].map(({ position }) => position)).toEqual([1, 5, 2, 4]);
  expect(await textOf(task)).toBe("abcx");
});

test("a store that is taken back to before `chunk_position` keeps the order of what follows chunks", async () => {
  const task = await newTask();
  await oneByOne(task, [chunk("a"), chunk("b"), chunk("x", { artifactId: "second" })]);
  const { migrator } = bay.taskbay.database.orm;
  await migrator.down({ to: "Migration0011_Lists" });
  await migrator.up();

  await oneByOne(task, [status("WORKING", says("m1", "Halfway"))]);
  const { messages, artifacts } = await task.view();
  expect([...messages, ...artifacts].map(({ position }) => position)).toEqual([1, 5, 2, 4]);
});

test("the search index lets a task stream on for minutes, but is due when it ends", async () => {
  const task = await newTask();
  await oneByOne(task, [{ task: remote("WORKING") }]);
  await db().query(sql`update task_search set available_at = null where id = ${task.id}`);
  const minutes = [];
  for (const event of [chunk("a"), status("WORKING"), status("COMPLETED")]) {
    await oneByOne(task, [event]);
    const [{ seconds }] = await db().query(sql`
      select extract(epoch from available_at - now())::float8 as seconds from task_search where id = ${task.id}`);
    minutes.push(Math.round(Math.max(0, seconds) / 300) * 5);
  }
  expect(minutes).toEqual([10, 10, 0]);
});

test("an agent that uses the ID of a person's message is heard, and rewrites nothing", async () => {
  const task = await newTask();
  const answer = says(task.opener.messageId, "Done");
  await oneByOne(task, [status("WORKING", answer), status("WORKING", { ...answer, role: "ROLE_USER" })]);
  expect((await task.view()).messages).toMatchObject([
    { role: "ROLE_USER", parts: [{ text: "Go" }] },
    { role: "ROLE_AGENT", parts: [{ text: "Done" }] },
  ]);
});

test("a task projected by an earlier release keeps its content as it goes on", async () => {
  const task = await newTask();
  await oneByOne(task, [chunk("a")]);
  for (const table of [
    "task_projections",
    "message_projections",
    "artifact_projections",
    "artifact_segments",
  ])
    await db().query(sql`update ${sql.table(table)} set projection_version = 1 where task_id = ${task.id}`);
  await db().query(sql`update tasks set projection_version = 1, version = version + 1 where id = ${task.id}`);

  await oneByOne(task, [chunk("b"), status("COMPLETED")]);
  expect([await textOf(task), textsOf((await task.view()).messages)]).toEqual(["ab", ["Go"]]);
});

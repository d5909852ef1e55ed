import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../../e2e/support/eventually";
import { startBrowser } from "../support/browser";
import { inParallel, interleave, median, millisecondsFor, percentile, ratios } from "../support/measure";
import { addPeople } from "../support/people";
import { quiet } from "../support/quiet";
import { startRig } from "../support/rig";
import { recordRefresh, Tab } from "../support/tab";
import { checkWhole } from "../support/tasks";
import { ask, startAs, Traffic } from "../support/traffic";
import { cpuMs, postmasterPid } from "../support/usage";

const EVENTS_A_SECOND = 500;

/** An administrator loads the inbox: alone, and while many people have a tab open and their agents are busy. */
export async function run(stage) {
  const size = stage.size(
    {
      inboxes: 120,
      onStreams: 20,
      onOthers: 60,
      streams: 50,
      agents: 10,
      settled: 20,
      loads: 15,
      gapMs: 500,
    },
    { inboxes: 2, onStreams: 1, onOthers: 1, streams: 2, agents: 1, settled: 1, loads: 2, gapMs: 200 },
  );
  const rig = await startRig(stage, "postgres", size.agents);
  const people = await addPeople(rig, size.inboxes + size.onStreams + size.onOthers);
  const settle = (end) =>
    inParallel(size.settled, 4, async (at) => {
      const job = await startAs(people[at], rig.agents);
      job.say("The first findings.");
      end(job);
      return job;
    });
  const [waiting, finished] = [await settle(ask), await settle((job) => job.enter("COMPLETED"))];
  // Autovacuum would have, in an organization older than a minute.
  await rig.store.pool.query("analyze");
  const refreshes = await recordRefreshes(stage, rig, waiting[0].taskId);
  const office = { ...rig, size, people, waiting, finished, refreshes };

  const got = await interleave(stage, {
    idle: () => quiet(rig.store).then(() => loadTimes(office, 30)),
    busy: () => busyRound(office),
  });
  const busy = (field) => got.busy.map((round) => round[field]);
  const [idleMs, busyMs] = [got.idle.map(median), busy("loads").map(median)];
  return [
    { what: "The inbox page, idle", samples: idleMs, unit: "ms" },
    { what: "The inbox page, busy", samples: busyMs, unit: "ms" },
    { what: "Against idle", samples: ratios(busyMs, idleMs), unit: "x", atMost: 2 },
    {
      what: "The inbox page, busy: p95",
      samples: busy("loads").map((all) => percentile(all, 0.95)),
      unit: "ms",
    },
    { what: "Committed meanwhile", samples: busy("rate"), unit: "events/s", atLeast: 0.98 * EVENTS_A_SECOND },
    { what: "A search meanwhile, for a word that is streaming", samples: busy("searchMs"), unit: "ms" },
    { what: "Refreshes", samples: busy("refreshRate"), unit: "a second" },
    ...["the web process", "the worker", "PostgreSQL"].map((whose, at) => ({
      what: `Processor time of ${whose}`,
      samples: busy("cpu").map((shares) => shares[at]),
      unit: "% of a core",
    })),
    { what: "A question reaches its owner's inbox, median", samples: busy("questionMs"), unit: "ms" },
    { what: "A tab on a streaming task is refreshed every", samples: busy("streamSeconds"), unit: "s" },
    { what: "Any other tab is refreshed every", samples: busy("otherSeconds"), unit: "s" },
    {
      what: "With no events, one change reaches every tab in",
      samples: [await secondsToReachAll(office)],
      unit: "s",
    },
  ];
}

const addNote = ({ api }, taskId) => api("POST", `/tasks/${taskId}/notes`, { body: "Looked at." });

async function recordRefreshes(stage, { taskbay }, taskId) {
  const browser = await startBrowser(stage);
  const change = () => addNote(taskbay, taskId);
  const record = (path) => recordRefresh(browser, taskbay.web.url + path, taskId, change);
  const refreshes = { inbox: await record(`/inbox?task=${taskId}`), task: await record(`/tasks/${taskId}`) };
  await browser.close();
  return refreshes;
}

/** The whole document, with an item open beside the list. */
function loadTimes({ taskbay, size, waiting }, meanGapMs) {
  return inParallel(size.loads, 1, async () => {
    await sleep(2 * meanGapMs * Math.random());
    let html;
    const ms = await millisecondsFor(async () => {
      html = await (await taskbay.web.fetch(`/inbox?task=${waiting[0].taskId}`)).text();
    });
    for (const { question } of waiting) assert(html.includes(question), "The inbox lacks a question.");
    return ms;
  });
}

/** Unlike a search of settled history, it first has to index what running tasks have said since. */
async function searchTime({ taskbay, size }) {
  const times = await inParallel(3, 1, async () => {
    await sleep(size.gapMs);
    return millisecondsFor(async () =>
      assert.notDeepEqual((await taskbay.api("GET", "/inbox?view=active&q=sentence")).items, []),
    );
  });
  return median(times);
}

async function busyRound(office) {
  const { taskbay, agents, store, size, people } = office;
  const traffic = new Traffic(agents, people.slice(0, size.inboxes));
  await traffic.prepare(size.streams);
  await quiet(store);
  const watched = traffic.running.slice(-size.onStreams);
  const tabs = await openTabs(office, watched);
  const questionMs = new Map();
  for (const tab of tabs.inboxes) {
    tab.on("page", (page) => {
      for (const job of traffic.ended)
        if (job.person === tab.person && job.question && !questionMs.has(job) && page.includes(job.question))
          questionMs.set(job, performance.now() - job.askedAt);
    });
  }

  const committed = async () =>
    (await store.pool.query("select count(*)::int from task_events")).rows[0].count;
  const pids = [taskbay.web.pid, taskbay.worker.pid, await postmasterPid(store)];
  const [before, began, used] = [await committed(), performance.now(), pids.map(cpuMs)];
  const measure = async () => {
    await sleep(4 * size.gapMs);
    return { loads: await loadTimes(office, size.gapMs), searchMs: await searchTime(office) };
  };
  const [, times] = await Promise.all([
    traffic.flow(EVENTS_A_SECOND),
    measure().finally(() => traffic.stop()),
  ]);
  const seconds = (performance.now() - began) / 1000;
  const rate = ((await committed()) - before) / seconds;
  const cpu = pids.map((pid, at) => (cpuMs(pid) - used[at]) / seconds / 10);
  const rateOf = (some) => some.reduce((sum, tab) => sum + tab.refreshes, 0) / seconds;
  const [refreshRate, streamRate] = [rateOf(tabs.all), rateOf(tabs.onStreams)];

  const asked = traffic.ended.filter(({ question }) => question);
  await eventually(() => assert.equal(questionMs.size, asked.length, "A question never reached its owner."));
  await tabs.close();
  for (const job of traffic.running) job.enter("COMPLETED");
  const completed = [...traffic.ended, ...traffic.running].filter(({ question }) => !question);
  await eventually(() => checkWhole(taskbay, completed, 1));
  // After a question Taskbay also asks for the task, and records the answer.
  await eventually(() => checkWhole(taskbay, asked, 2));
  // Otherwise the inbox would grow from round to round, until new questions are on its second page.
  for (const { taskId } of asked) await taskbay.api("POST", `/tasks/${taskId}/abandon`);
  return {
    rate,
    ...times,
    cpu,
    refreshRate,
    streamSeconds: size.onStreams / streamRate,
    otherSeconds: (size.inboxes + size.onOthers) / (refreshRate - streamRate),
    questionMs: median([...questionMs.values()]),
  };
}

/** No tab may be left behind. Every page has its reader's name, so each must come to show a new one. */
async function secondsToReachAll(office) {
  const { store, taskbay, waiting } = office;
  const tabs = await openTabs(office, waiting);
  const behind = new Set(tabs.all);
  for (const tab of behind) tab.on("page", (page) => page.includes("Renamed") && behind.delete(tab));
  await store.pool.query("update users set display_name = 'Renamed'");
  const ms = await millisecondsFor(async () => {
    await addNote(taskbay, waiting[0].taskId);
    await eventually(() => assert.equal(behind.size, 0, "A tab was left behind."), 180_000);
  });
  await tabs.close();
  return ms / 1000;
}

/** A tab for each person, on a task that they may read. A wide inbox always has an item open. */
async function openTabs({ size, people, waiting, finished, refreshes }, watched) {
  const left = [...people];
  const open = (count, requestFor, jobs) => {
    const some = left.splice(0, count);
    return inParallel(count, 8, async (at) => {
      const mayRead = (job) => some[at].agents.includes(job.person.agents[0]);
      const { taskId } = [...jobs.slice(at % jobs.length), ...jobs].find(mayRead);
      return Tab.open(await requestFor(taskId), taskId, some[at]);
    });
  };
  const inboxes = await open(size.inboxes, refreshes.inbox, waiting);
  const onStreams = await open(size.onStreams, refreshes.task, watched);
  const all = [
    ...inboxes,
    ...onStreams,
    ...(await open(size.onOthers, refreshes.task, [...waiting, ...finished])),
  ];
  return { inboxes, onStreams, all, close: () => Promise.all(all.map((tab) => tab.close())) };
}

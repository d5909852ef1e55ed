import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

const textOf = ({ artifacts }) => artifacts.flatMap(({ parts }) => parts.map(({ text }) => text)).join("");
const troubled = ({ commands }) => commands.some(({ status }) => ["uncertain", "failed"].includes(status));

/** The API's view of each task, by ID. */
async function readTasks(people, ids = [...people.tasks.keys()]) {
  const views = new Map();
  const queue = ids.values();
  const reader = async () => {
    for (const id of queue) views.set(id, (await people.ask("GET", `/tasks/${id}`)).body);
  };
  await Promise.all([reader(), reader(), reader(), reader()]);
  return views;
}

/** Waits until Taskbay and the agent agree on every task, but no longer than `limitMs`. */
export async function awaitAgreement(people, agent, limitMs) {
  const end = Date.now() + limitMs;
  for (let open = [...people.tasks.keys()]; open.length > 0 && Date.now() < end; await sleep(1000)) {
    const views = await readTasks(people, open);
    const arrived = new Set(agent.received.map(({ message }) => message.messageId));
    open = open.filter((id) => {
      const [view, job] = [views.get(id), agent.jobs.get(people.tasks.get(id).title)];
      const neverArrived = view.commands?.filter(({ messageId }) => !arrived.has(messageId)) ?? [];
      return !converged(view, job) && !troubled({ commands: neverArrived });
    });
  }
}

function converged(view, job) {
  return (
    view.state === "TASK_STATE_COMPLETED" &&
    job?.status.state === view.state &&
    textOf(view) === job.text &&
    view.commands.every(({ status }) => status === "succeeded")
  );
}

async function inboxOf(people) {
  const ids = new Set();
  for (let cursor = ""; cursor !== null;) {
    const { body } = await people.ask(
      "GET",
      `/inbox?view=needs-you&limit=200${cursor && `&cursor=${cursor}`}`,
    );
    for (const { taskId } of body.items) ids.add(taskId);
    cursor = body.next;
  }
  return ids;
}

/** Holds the promises against what the agent counted. Call it with the workers stopped. */
export async function judge(people, agent, fleet) {
  const broken = [...people.grievances, ...fleet.deaths];
  const [views, inbox] = [await readTasks(people), await inboxOf(people)];
  const arrivals = new Map();
  for (const { job, message } of agent.received)
    arrivals.set(job.title, [...(arrivals.get(job.title) ?? []), message]);
  const tally = { converged: 0, visiblyUncertain: 0, visiblyFailed: 0 };

  for (const task of people.tasks.values()) {
    const view = views.get(task.id);
    const faults = view.commands ? faultsOf(task, view, arrivals.get(task.title) ?? []) : ["it is lost"];
    if (converged(view, agent.jobs.get(task.title))) tally.converged++;
    else if (view.commands && troubled(view) && inbox.has(task.id))
      tally[view.commands.some(({ status }) => status === "failed") ? "visiblyFailed" : "visiblyUncertain"]++;
    else faults.push(`it neither converged nor shows as uncertain: ${JSON.stringify(view)}`);
    broken.push(...faults.map((fault) => `${task.title}: ${fault}`));
  }

  const [{ count }] = await fleet.query("select count(*)::int from tasks where kind <> 'call'");
  if (count !== people.tasks.size)
    broken.push(`${people.tasks.size} tasks were acknowledged, and there are ${count}`);
  // A later snapshot mends the text, so only the ledger shows that two workers wrote one stream.
  const doubled = await fleet.query(`
    select distinct task_id from task_events where source = 'stream' and event_kind = 'artifact.update'
    group by task_id, payload_digest having count(*) > 1`);
  broken.push(
    ...doubled.map(({ task_id: id }) => `${people.tasks.get(id).title}: a chunk is in its ledger twice`),
  );

  for (const command of ["projections rebuild", "audit verify"]) {
    const { status, stdout, stderr } = await fleet.run(...command.split(" "));
    if (status !== 0) broken.push(`taskbay ${command} exited with ${status}: ${stdout}${stderr}`);
  }
  for (const [id, rebuilt] of await readTasks(people))
    if (!isDeepStrictEqual(rebuilt, views.get(id))) broken.push(`${rebuilt.title}: a rebuild changed it`);
  return { broken, ...tally };
}

function faultsOf({ commandIds, approvals }, { commands }, messages) {
  const faults = [];
  if (
    !isDeepStrictEqual(
      commands.map(({ id }) => id),
      commandIds,
    )
  )
    faults.push("its commands are not the acknowledged ones");
  for (const { messageId, status } of commands) {
    const times = messages.filter((message) => message.messageId === messageId).length;
    const allowed = { succeeded: [1], uncertain: [0, 1] }[status] ?? [0];
    if (!allowed.includes(times)) faults.push(`a command is ${status}, and arrived ${times} times`);
  }
  if (messages.some((message) => !commands.some(({ messageId }) => messageId === message.messageId)))
    faults.push("a message arrived that is no command's");

  const got = messages.flatMap(({ metadata, parts }) =>
    metadata?.approval
      ? { id: metadata.approval.requestId, digest: metadata.approval.revisionDigest, values: parts[0].data }
      : [],
  );
  if (!isDeepStrictEqual(got, approvals.length > 0 && messages.length > 1 ? approvals : []))
    faults.push("what arrived as approved is not what was approved");
  return faults;
}

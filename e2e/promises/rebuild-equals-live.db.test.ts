import fc from "fast-check";
import { expect, test } from "vitest";
import { adkPause, batch, formPause, geminiCall, mastraPause } from "@/e2e/support/pauses";
import { onPostgres } from "@/e2e/support/store";
import { openWithAgents, textsOf } from "@/e2e/support/tasks";
import { artifact, artifactOf, chunk, says, status, task as remote } from "@/e2e/support/wire";
import { transaction } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { rebuildTask } from "@/lib/tasks";
import { adoptStream, stopFollowing } from "@/lib/tasks/following/subscriptions";
import { append } from "@/lib/tasks/ledger/append";

const bay = openWithAgents({ worker: false });
// PGlite is several times slower, and takes the first of the same cases.
const RUNS = { seed: 20260301, numRuns: onPostgres ? 40 : 12 };

/** Feeds a task's ledger as streams and polls do, with the test choosing where each transaction ends. */
class Feed {
  batch = [];
  lease = null;
  streamed = null;

  constructor(task) {
    this.task = task;
  }

  async commit() {
    const batch = this.batch.splice(0);
    if (batch.length > 0) await transaction((tx) => append(tx, batch));
  }

  async connect() {
    await this.commit();
    this.lease = await transaction((tx) => adoptStream(tx, this.task));
  }

  async disconnect() {
    await this.commit();
    await transaction((tx) => stopFollowing(tx, this.task));
    this.lease = null;
  }

  async stream(event) {
    if (!this.lease) await this.connect();
    this.streamed = await this.task.observation(event, {
      lease: this.lease,
      key: newId(),
      sessionId: this.lease.owner,
    });
    this.batch.push(this.streamed);
  }

  async poll(snapshot) {
    this.batch.push(await this.task.observation(snapshot, { source: "reconcile" }));
  }

  /** The last streamed event again, perhaps from a stream that has since been replaced. */
  duplicate() {
    if (this.streamed) this.batch.push(this.streamed);
  }

  local(kind, payload) {
    this.batch.push({ task: this.task, entry: { kind, payload }, source: "local" });
  }

  reply(pauseId) {
    this.local("delivery.succeeded", { messageId: newId(), pauseId });
  }
}

/** Runs the steps on a new task, checks that a rebuild changes nothing, and returns the view. */
async function liveAndRebuilt(agent, run) {
  const feed = new Feed(await bay.start(agent));
  await run(feed);
  await feed.commit();
  const live = await feed.task.view();
  await rebuildTask(bay.admin, feed.task.id);
  expect(await feed.task.view()).toEqual(live);
  return live;
}

const oneOf = fc.constantFrom;
const word = oneOf("ha", "b", "é🙂", "");
const artifactId = oneOf("one", "two");
const step = (name, weight, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const steps = (...kinds) => fc.array(fc.oneof(...kinds), { minLength: 5, maxLength: 30, size: "max" });

test("rebuild equals live for any events at all, in any batches", async () => {
  const state = oneOf("WORKING", "WORKING", "WORKING", "INPUT_REQUIRED", "AUTH_REQUIRED", "ODD", "COMPLETED");
  const part = fc.oneof(
    fc.record({ text: word }),
    oneOf({ data: [1] }, { raw: "AAEC" }, { text: "*", mediaType: "text/x" }),
    oneOf(
      ...[adkPause(), mastraPause({ question: true }), formPause()].map(({ message }) =>
        message.parts.at(-1),
      ),
      { data: batch() },
      ...["awaiting_approval", "success"].map((reported) => geminiCall(reported).parts[0]),
    ),
  );
  const parts = fc.array(part, { maxLength: 2 });
  const message = fc.record({
    messageId: oneOf("m1", "m1", "m2", undefined),
    role: oneOf("agent", "agent", "user"),
    parts,
  });
  const content = fc.record({ artifactId, name: oneOf(undefined, "x", "Interrupt"), parts });
  const few = (item) => fc.array(item, { maxLength: 3 });
  const snapshot = fc
    .tuple(state, fc.record({ message: fc.option(message), history: few(message), artifacts: few(content) }))
    .map((args) => remote(...args));
  const update = fc
    .record({ artifact: content, append: oneOf(true, true, false), lastChunk: oneOf(false, false, true) })
    .map((more) => artifactOf([], more));
  const anything = steps(
    step("stream", 6, update),
    step(
      "stream",
      3,
      fc.tuple(state, message).map((args) => status(...args)),
    ),
    step("stream", 2, fc.record({ message })),
    step("stream", 1, fc.record({ task: snapshot })),
    step("poll", 2, snapshot),
    step("reply", 2, oneOf("m1", "m2")),
    step("local", 1, oneOf("task.lost", "hold.placed", "hold.lifted"), fc.constant({})),
    step("duplicate", 2),
    step("connect", 1),
    step("disconnect", 1),
    step("commit", 5),
  );

  const agent = await bay.connect();
  const property = fc.asyncProperty(anything, async (chosen) => {
    await liveAndRebuilt(agent, async (feed) => {
      for (const [name, ...args] of chosen) await feed[name](...args);
    });
  });
  const said = (role, text) => ["stream", status("WORKING", { ...says("m1", text), role })];
  const oneIdInBothRoles = [said("agent", "a"), ["commit"], said("user", "b"), said("agent", "c")];
  await fc.assert(property, { ...RUNS, examples: [[oneIdInBothRoles]] });
});

test("a message that comes in pieces is whole and single across commits, streams and snapshots", async () => {
  const view = await liveAndRebuilt(await bay.connect(), async (feed) => {
    for (const pieces of [
      ["Do ", "not "],
      ["Do ", "not ", "deploy"],
    ]) {
      await feed.connect();
      for (const text of pieces)
        await feed.stream(status("WORKING", says("m", text))).then(() => feed.commit());
    }
    const artifacts = [artifact("one "), artifact("two")];
    await feed.poll(
      remote("COMPLETED", { message: says("m", "deploy"), history: [says("m", "Do ")], artifacts }),
    );
  });
  expect([textsOf(view.messages), textsOf(view.artifacts)]).toEqual([["Go", "Do not deploy"], ["one two"]]);
});

test("an agent's answer under the ID of another client's message is kept", async () => {
  const history = [{ ...says("theirs", "Ready?"), role: "ROLE_USER" }, says("theirs", "Yes")];
  const view = await liveAndRebuilt(await bay.connect(), (feed) =>
    feed.poll(remote("COMPLETED", { history })),
  );
  expect(textsOf(view.messages)).toEqual(["Go", "Ready?", "Yes"]);
});

/** An agent that keeps to the protocol, whose own text is what Taskbay must end up showing. */
class HonestAgent {
  texts = {};
  questions = 0;
  waiting = false;

  constructor(feed) {
    this.feed = feed;
    this.remember();
  }

  snapshot() {
    const artifacts = Object.entries(this.texts).map(([id, text]) => artifact(text, id));
    const message = this.waiting ? says(`q${this.questions}`, "Go on?") : undefined;
    return remote(this.waiting ? "INPUT_REQUIRED" : "WORKING", { message, artifacts });
  }

  async write(id, text) {
    if (this.waiting) return;
    this.texts[id] = (this.texts[id] ?? "") + text;
    if (this.feed.lease) await this.feed.stream(chunk(text, { artifactId: id }));
  }

  async ask() {
    if (this.waiting) return;
    this.waiting = true;
    this.questions++;
    await (this.feed.lease
      ? this.feed.stream({ statusUpdate: { taskId: "t1", status: this.snapshot().status } })
      : this.poll());
  }

  /** The reply's stream begins with the pause that it has just answered. */
  async beAnswered() {
    if (!this.waiting) return;
    this.feed.reply(`q${this.questions}`);
    await this.reconnect();
    this.waiting = false;
  }

  async reconnect() {
    await this.feed.connect();
    await this.feed.stream({ task: this.snapshot() });
  }

  poll() {
    return this.feed.poll(this.snapshot());
  }

  remember() {
    this.earlier = this.snapshot();
  }

  /** A GetTask that was answered a while ago and arrives beside the stream. */
  async pollLate() {
    if (this.feed.lease) await this.feed.poll(this.earlier);
  }
}

test("both show exactly what an honest agent wrote, and wait only where it does", async () => {
  const session = steps(
    step("write", 10, artifactId, word),
    ...["ask", "beAnswered", "reconnect", "poll", "remember", "pollLate"].map((name) => step(name, 2)),
    ...["duplicate", "disconnect"].map((name) => step(name, 2)),
    step("commit", 4),
  );

  const connected = await bay.connect();
  const property = fc.asyncProperty(session, async (chosen) => {
    let agent;
    const view = await liveAndRebuilt(connected, async (feed) => {
      agent = new HonestAgent(feed);
      await agent.reconnect();
      for (const [name, ...args] of chosen) await (name in agent ? agent : feed)[name](...args);
      if (!feed.lease) await agent.poll();
    });
    const shown = Object.fromEntries(view.artifacts.map((one) => [one.artifactId, textsOf([one])[0]]));
    expect(shown).toEqual(agent.texts);
    expect(view.pauseId).toBe(agent.waiting ? `q${agent.questions}` : null);
    expect(view.messages).toHaveLength(1 + agent.questions);
  });
  await fc.assert(property, RUNS);
});

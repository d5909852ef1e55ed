import { beforeAll, describe, expect, test } from "vitest";
import { openWithAgents, refusal } from "@/e2e/support/tasks";
import { artifactOf, chunk, says, status, task as remote } from "@/e2e/support/wire";
import { Organization } from "@/lib/access/entities";
import { db } from "@/lib/platform/db";
import { newId, sha256 } from "@/lib/platform/ids";
import { MiB } from "@/lib/platform/limits";
import * as tasks from "@/lib/tasks";
import { fileUrl } from "./links";

const bay = openWithAgents();
const SECRET = Buffer.from("the quarterly figures");
const DIGEST = sha256(SECRET);

async function finishedWith(...events) {
  const { agent, task, call } = await bay.answered("WORKING");
  call.stream(...events, status("COMPLETED"));
  return { agent, task, view: await task.until("COMPLETED") };
}

const withSecret = () => finishedWith(artifactOf([{ raw: SECRET.toString("base64"), filename: "q.txt" }]));

async function pagesOf(list) {
  const pages = [await list()];
  while (pages.at(-1).next) pages.push(await list(pages.at(-1).next));
  return pages.map(({ items }) => items);
}

describe("a task is absent", () => {
  async function stranger() {
    const id = newId();
    await db().em.insert(Organization, { id, slug: `other-${id}`, name: "Other" });
    return { ...bay.admin, organizationId: id };
  }

  test.each([
    ["an administrator of another organization", stranger],
    ["an operator with no grant", () => ({ ...bay.admin, role: "operator" })],
    ["a viewer with no grant", () => ({ ...bay.admin, role: "viewer" })],
  ])("for %s", async (_, makeActor) => {
    const actor = await makeActor();
    const { agent, task } = await withSecret();
    const [id, commandId, parts] = [task.id, task.opener.id, [{ text: "Hi" }]];
    const uses = {
      getTask: [id],
      listEvents: [id, { limit: 10, order: "asc" }],
      downloadFile: [id, DIGEST],
      downloadArtifact: [id, "out"],
      startTask: [{ agentId: agent.id, parts }],
      sendMessage: [id, { parts }],
      cancelTask: [id],
      abandonTask: [id],
      rebuildTask: [id],
      getCommand: [commandId],
      checkCommand: [commandId],
      dismissCommand: [commandId],
      resendCommand: [commandId],
    };
    for (const [name, args] of Object.entries(uses))
      expect(await refusal(tasks[name](actor, ...args)), name).toBe("not_found");
    expect(await tasks.listTasks(actor, { limit: 10 })).toEqual({ items: [], next: null });
    expect(await tasks.workloadByAgent(actor)).toEqual([]);
    expect((await tasks.rebuildAll(actor).next()).done).toBe(true);
  });

  test.each([newId(), "1", "a\u0000"])("under the ID %j", async (id) => {
    for (const name of ["getTask", "cancelTask", "abandonTask", "getCommand", "dismissCommand"])
      expect(await refusal(tasks[name](bay.admin, id)), name).toBe("not_found");
  });
});

describe("downloads", () => {
  test("a file comes through its own task, and a forged address in another gives nothing", async () => {
    const { task, view } = await withSecret();
    expect(tasks.digestInFileUrl(task.id, view.artifacts[0].parts[0].url)).toBe(DIGEST);
    expect((await tasks.downloadFile(bay.admin, task.id, DIGEST)).bytes).toEqual(SECRET);

    const { task: other, call } = await bay.answered("WORKING");
    const files = [{ digest: DIGEST, size: SECRET.length }];
    call.stream(
      { ...artifactOf([{ url: fileUrl(other.id, DIGEST) }], { files }), files },
      status("COMPLETED"),
    );
    expect((await other.until("COMPLETED")).files).toEqual([]);
    expect(await refusal(tasks.downloadFile(bay.admin, other.id, DIGEST))).toBe("not_found");
  });

  test("neither an archive nor a path is a file of the task", async () => {
    const { task } = await withSecret();
    const [archive] = (await task.events()).flatMap(({ payload }) => payload.archiveKeys ?? []);
    for (const key of [archive, `../${DIGEST}`, ""])
      expect(await refusal(tasks.downloadFile(bay.admin, task.id, key))).toBe("not_found");
  });

  test("an attachment reaches the agent as bytes, and can be downloaded again", async () => {
    const parts = [{ raw: SECRET.toString("base64"), filename: "q.txt", mediaType: "text/plain" }];
    const { task, call } = await bay.sent({}, { parts });
    expect(call.message.parts).toEqual(parts);
    expect((await tasks.downloadFile(bay.admin, task.id, DIGEST)).bytes).toEqual(SECRET);
  });

  test("an artifact comes as its text, or as JSON when it has only data", async () => {
    const { task } = await finishedWith(
      artifactOf([{ data: { n: 1 } }]),
      ...["a", "b"].map((text) => chunk(text, { artifactId: "words" })),
    );
    const [data, words] = await Promise.all(
      ["out", "words"].map((id) => tasks.downloadArtifact(bay.admin, task.id, id)),
    );
    expect([JSON.parse(data.bytes), data.filename]).toEqual([{ n: 1 }, "result.json"]);
    expect([String(words.bytes), words.filename]).toEqual(["ab", "result.txt"]);
  });
});

describe("a long task", () => {
  const idsOf = ({ messages }) => messages.map(({ messageId }) => messageId);

  test("comes in pages that hold each message once, the last with the remainder and the newest artifact", async () => {
    const history = Array.from({ length: 320 }, (_, at) => says(`m${at}`, "A step."));
    const begun = [chunk("old", { artifactId: "draft" }), chunk("be", { artifactId: 'a "result",\\' })];
    const { task, view } = await finishedWith(
      ...begun,
      { task: remote("WORKING", { history }) },
      chunk("gun", { artifactId: 'a "result",\\' }),
    );
    const read = (page) => tasks.getTask(bay.admin, task.id, page);
    const pages = [await read(1), await read(2), await read("last")];

    expect(view.page).toBeNull();
    expect(pages.map(({ page }) => page)).toEqual([1, 2, 3].map((number) => ({ number, count: 3 })));
    expect(pages.map(({ messages }) => messages.length)).toEqual([98, 100, 123]);
    expect(pages.flatMap(idsOf)).toEqual(idsOf(view));
    expect(pages.map(({ artifacts }) => artifacts.map(({ parts }) => parts[0].text))).toEqual([
      ["old", "begun"],
      [],
      ["begun"],
    ]);
    expect(idsOf(await read(99))).toEqual(idsOf(pages[2]));
  });
});

describe("the list of tasks", () => {
  let agent;
  const list = (filter) =>
    tasks.listTasks(bay.admin, tasks.taskFilterSchema.parse({ agentId: agent.id, ...filter }));
  const titles = (items) => items.map(({ title }) => title);

  beforeAll(async () => {
    agent = await bay.connect();
    const states = {
      "Café 100%": "COMPLETED",
      "Big refund": "INPUT_REQUIRED",
      "Refund, small": "WORKING",
      Rejected: "REJECTED",
      Stopped: "CANCELED",
    };
    for (const [text, state] of Object.entries(states)) {
      const task = await bay.start(agent, { text });
      (await agent.next("send")).stream({ task: remote(state, { id: text }) });
      agent.on.get = (call) => call.answer(remote(states[call.params.id], { id: call.params.id }));
      await task.until(state);
    }
    const refused = await bay.start(agent, { text: "Refused" });
    (await agent.next("send")).respond(403);
    await refused.command("failed");
  });

  test.each([
    [{ status: "open" }, ["Refused", "Refund, small", "Big refund"]],
    [{ status: "waiting" }, ["Big refund"]],
    [{ status: "running" }, ["Refund, small"]],
    [{ status: "trouble" }, ["Refused"]],
    [{ status: "completed" }, ["Café 100%"]],
    [{ status: "failed" }, ["Rejected"]],
    [{ status: "canceled" }, ["Stopped"]],
    [{ q: "SMALL refund" }, ["Refund, small"]],
    [{ q: "refund", status: "waiting" }, ["Big refund"]],
    [{ q: "cafe\u0301" }, ["Café 100%"]],
    [{ q: "CAFÉ" }, ["Café 100%"]],
    [{ q: "%" }, ["Café 100%"]],
    [{ q: "_" }, []],
  ])("is filtered by %j", async (filter, expected) => {
    expect(titles((await list(filter)).items)).toEqual(expected);
  });

  test("is counted by agent", async () => {
    expect(await tasks.workloadByAgent(bay.admin)).toContainEqual({ agentId: agent.id, open: 3, waiting: 1 });
  });

  test("pages newest first, with no task twice or missing while new ones arrive", async () => {
    const pages = await pagesOf(async (cursor) => {
      const page = await list({ limit: 3, cursor });
      await bay.start(agent);
      return page;
    });
    expect(pages.map(titles)).toEqual([
      ["Refused", "Stopped", "Rejected"],
      ["Refund, small", "Big refund", "Café 100%"],
    ]);
    expect(await refusal(list({ cursor: "nonsense" }))).toBe("invalid_request");
  });
});

describe("the ledger's pages", () => {
  const eventPages = ({ id }, query) =>
    pagesOf((cursor) => tasks.listEvents(bay.admin, id, { ...query, cursor }));

  test("hold every event once, in either order", async () => {
    const { task, view } = await finishedWith(chunk("a"), chunk("b"), chunk("c"));
    const all = await task.events();
    expect(all).toHaveLength(view.eventCount);
    expect((await eventPages(task, { limit: 2, order: "asc" })).flat()).toEqual(all);
    expect((await eventPages(task, { limit: 3, order: "desc" })).flat()).toEqual(all.toReversed());
  });

  test("end early when their events are large, and lose none", async () => {
    const { task, view } = await finishedWith(chunk("a".repeat(5 * MiB)), chunk("b"));
    const pages = await eventPages(task, { limit: 50, order: "asc" });
    expect(pages).toHaveLength(2);
    expect(pages.flat().filter(({ payload }) => payload)).toHaveLength(view.eventCount);
  });
});

import { describe, expect, test } from "vitest";
import { a2uiPart, create, PRESSED, setData, shows } from "@/e2e/support/a2ui";
import { runFor } from "@/e2e/support/drain";
import { openWithAgents, refusal, textsOf } from "@/e2e/support/tasks";
import { artifactOf, says, status, task as remote } from "@/e2e/support/wire";
import { A2UI_LIMITS } from "@/lib/model/a2ui/limits";
import { db, sql } from "@/lib/platform/db";
import { A2UI, SKILL_ROUTING } from "@/lib/protocols/a2a/extensions";
import { digestInFileUrl, downloadFile, getSurfaces, resendCommand, sendSurfaceAction } from "@/lib/tasks";

const bay = openWithAgents({ settings: { A2A_SEND_ATTEMPTS: "6" } });

describe("a definite refusal fails the command, sent once", () => {
  const failed = async (answer, card) => {
    const { agent, task, call } = await bay.sent(card);
    answer(call);
    const { error } = await task.command("failed");
    expect(await task.view()).toMatchObject({ state: "TASK_STATE_UNSPECIFIED", trouble: "failed" });
    expect(agent.calls).toHaveLength(1);
    return error;
  };

  // read-failure.test.ts has every code and status.
  test("an error as JSON", async () => {
    expect(await failed((call) => call.refuse(-32005, "Not\u0000 today"))).toContain("Not\uFFFD today");
  });

  test("an error as the stream's only frame", async () => {
    const frame =
      'event: error\ndata: {"jsonrpc":"2.0","id":1,"error":{"code":-32005,"message":"Text only"}}\n\n';
    expect(await failed((call) => call.write(`: hello\n\n${frame}`).end())).toContain("Text only");
  });

  test("an HTTP status", async () => {
    expect(await failed((call) => call.respond(403, "<h1>No</h1>"))).toContain("403");
  });

  test("an error by its name over HTTP+JSON", async () => {
    const error = { code: 400, message: "Old", details: [{ reason: "VERSION_NOT_SUPPORTED" }] };
    await failed((call) => call.respond(400, JSON.stringify({ error })), { binding: "HTTP+JSON" });
  });
});

describe.each([-32004, -32602])("error %i can come after the work began, so a reply", (code) => {
  async function replyRefused(arrange) {
    const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
    const reply = await task.send("Yes");
    const call = await agent.next("send");
    arrange(agent, call);
    call.refuse(code);
    return (wanted) => task.command(wanted, reply);
  }

  test("succeeds when the task's history has it", async () => {
    const settles = await replyRefused(
      (agent, call) => (agent.task = remote("WORKING", { history: [call.message] })),
    );
    await settles("succeeded");
  });

  test("fails when the history lacks it", async () => {
    const settles = await replyRefused(() => {});
    await settles("failed");
  });

  test("is uncertain when the agent went on and keeps no history", async () => {
    const settles = await replyRefused((agent) => (agent.task = remote("WORKING")));
    await settles("uncertain");
  });

  test("is uncertain when the agent cannot be asked", async () => {
    const settles = await replyRefused((agent) => (agent.on.get = (call) => call.respond(503)));
    await settles("uncertain");
  });
});

describe("a message that never left", () => {
  test("is retried, and arrives once when the agent is back", async () => {
    const agent = await bay.connect();
    await agent.stop();
    const task = await bay.start(agent);
    await task.command({ status: "pending", error: expect.stringContaining("connect") });
    await agent.start();

    (await agent.next("send")).stream(status("COMPLETED"));
    await task.command({ status: "succeeded", error: null });
    expect(agent.got("send").map(({ message }) => message.messageId)).toEqual([task.opener.messageId]);
  });

  test("fails at last, and is never uncertain", async () => {
    const agent = await bay.connect();
    await agent.stop();
    const task = await bay.start(agent);
    await task.command({ status: "failed", error: expect.stringContaining("connect") });
    expect(await task.facts()).toEqual(["task.started", "command.failed"]);
  });
});

describe("order", () => {
  test("a task's messages go out one at a time, while another agent is served", async () => {
    const { agent, task, call } = await bay.sent({ streaming: false });
    const later = [await task.send("two"), await task.send("three")];
    await bay.answered("COMPLETED");
    expect(agent.got("send")).toHaveLength(1);

    agent.task = remote("WORKING");
    call.answer({ task: agent.task });
    const second = await agent.next("send");
    await task.command("pending", later[1]);
    second.answer({ task: agent.task });
    (await agent.next("send")).answer({ task: agent.task });

    await task.command("succeeded", later[1]);
    expect(textsOf(agent.got("send").map(({ message }) => message))).toEqual(["Go", "two", "three"]);
  });

  test("a message to a running task leaves its stream open", async () => {
    const { agent, task, call } = await bay.answered("WORKING");
    const note = await task.send("Also this");
    (await agent.next("send")).answer({ task: agent.task });
    await task.command("succeeded", note);
    call.stream(status("COMPLETED"));
    await task.until("COMPLETED");
    expect(agent.got("subscribe")).toEqual([]);
  });

  test("a slow answer succeeds, its lease renewed for as long as it takes", async () => {
    const { task, call } = await bay.sent({ streaming: false });
    const leasedUntil = () =>
      db().query(sql`select lease_until from outbox_messages where subject_id = ${task.opener.id}`);
    const first = await leasedUntil();
    await runFor(2 * bay.config.leaseMs);
    expect(await leasedUntil()).not.toEqual(first);
    call.answer({ task: remote("COMPLETED") });
    await task.command("succeeded");
    expect(call.params.configuration.returnImmediately).toBe(true);
  });
});

describe("a reply fails unsent when the agent", () => {
  test.each([
    ["asks something else", remote("INPUT_REQUIRED", { message: says("q2", "Refund 2000?") })],
    [
      "asks something else under the same ID",
      remote("INPUT_REQUIRED", { message: says("q1", "Refund 2000?") }),
    ],
    ["has gone on", remote("WORKING")],
    ["has finished", remote("COMPLETED")],
    ["has lost the task", null],
  ])("%s", async (_, now) => {
    const { agent, task } = await bay.answered("INPUT_REQUIRED");
    // The change is held back until the reply is accepted, so that only the check before dispatch can see it.
    const answer = agent.on.get;
    const accepted = task.send("Yes");
    agent.on.get = (call) => accepted.then(() => answer(call));
    agent.task = now;
    await task.command("failed", await accepted);
    expect(agent.got("send")).toHaveLength(1);
  });
});

test("of two replies to one pause, only the first is sent", async () => {
  const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
  const replies = [await task.send("Red"), await task.send("Blue")];
  (await agent.next("send")).answer({ task: agent.task });
  await task.command("failed", replies[1]);
  expect(textsOf(agent.got("send").map(({ message }) => message))).toEqual(["Go", "Red"]);
});

describe("on the wire", () => {
  const REQUIRED = "https://example.test/required/v1";

  test.each([
    ["1.0", "a2a-extensions"],
    ["0.3", "x-a2a-extensions"],
  ])("A2A %s names a required extension that was activated, and no other", async (version, header) => {
    const extensions = [{ uri: REQUIRED, required: true }, { uri: "https://example.test/optional/v1" }];
    const agent = await bay.connect({ version, extensions }, { extensions: [REQUIRED] });
    await bay.start(agent);
    const call = await agent.next("send");
    call.stream(status("WORKING")).end();
    await agent.polled(1);
    for (const { headers } of agent.calls)
      expect(headers).toMatchObject({ [header]: REQUIRED, "a2a-version": version });
  });

  test.each(["1.0", "0.3"])("A2A %s routes to a skill where the card declares routing", async (version) => {
    const card = { version, skills: ["refund"], extensions: [{ uri: SKILL_ROUTING }] };
    const { call } = await bay.sent(card, { skillId: "refund" });
    expect(call.message.extensions).toEqual([SKILL_ROUTING]);
    expect(call.params.metadata).toEqual({ [SKILL_ROUTING]: { skillId: "refund" } });
  });

  test("a skill is only a label where the card does not", async () => {
    const { task, call } = await bay.sent({ skills: ["refund"] }, { skillId: "refund" });
    expect(JSON.stringify([call.params, call.headers])).not.toContain("skill");
    expect((await task.view()).skillId).toBe("refund");
  });

  test("a follow-up carries the tenant and context of its task, and no task ID", async () => {
    const { agent, task, call } = await bay.sent({}, { tenant: "acme" });
    call.stream(status("COMPLETED"));
    await task.until("COMPLETED");
    await bay.start(agent, { inContextOf: task.id });
    const { params } = await agent.next("send");
    expect([params.tenant, params.message.contextId, params.message.taskId]).toEqual([
      "acme",
      "c1",
      undefined,
    ]);
  });

  test("0.3 over HTTP+JSON carries data and files both ways", async () => {
    const raw = Buffer.from([0, 255, 1]).toString("base64");
    const parts = [{ data: { data: 1 } }, { raw, mediaType: "image/png" }];
    const { task, call } = await bay.sent({ version: "0.3", binding: "HTTP+JSON" }, { parts });
    const wire = [{ data: { data: { data: 1 } } }, { file: { fileWithBytes: raw, mimeType: "image/png" } }];
    expect(call.message.content).toEqual(wire);

    const link = { file: { fileWithUri: "https://example.test/a.pdf" } };
    call.stream({
      task: remote("COMPLETED", { artifacts: [{ artifactId: "out", parts: [...wire, link] }] }),
    });
    const [data, file, linked] = (await task.until("COMPLETED")).artifacts[0].parts;
    expect([data, file.mediaType, linked]).toEqual([
      parts[0],
      "image/png",
      { url: "https://example.test/a.pdf" },
    ]);
    const { bytes } = await downloadFile(bay.admin, task.id, digestInFileUrl(task.id, file.url));
    expect([...bytes]).toEqual([0, 255, 1]);
  });
});

describe("A2UI", () => {
  test.each(["1.0", "0.3"])(
    "an action carries its data over A2A %s, and again when it is resent",
    async (version) => {
      const { agent, task, call } = await bay.answered("WORKING", { version, extensions: [{ uri: A2UI }] });
      expect(call.message.metadata).toHaveProperty("a2uiClientCapabilities");
      const command = await sendSurfaceAction(bay.admin, task.id, PRESSED);
      (await agent.next("send")).refuse(-32005);
      await task.command("failed", command);
      await resendCommand(bay.admin, command.id);
      const { message } = await agent.next("send");
      expect(message.metadata.a2uiClientDataModel.surfaces).toEqual({ s: PRESSED.press.data });
      expect(message.parts).toMatchObject([{ metadata: { mimeType: "application/a2ui+json" } }]);
    },
  );

  test("an action is refused when it is too large, or was meant for another pause", async () => {
    const { task } = await bay.answered("INPUT_REQUIRED");
    const send = (input) => refusal(sendSurfaceAction(bay.admin, task.id, input));
    const data = { page: "x".repeat(A2UI_LIMITS.actionBytes) };
    expect(await send({ ...PRESSED, press: { ...PRESSED.press, data } })).toBe("too_large");
    expect(await send(PRESSED)).toBe("stale_pause");
  });

  test("surfaces come from the agent alone, in an order that a snapshot does not change", async () => {
    const { agent, task, call } = await bay.answered("WORKING", { streaming: true });
    const parts = [{ text: "Here" }, a2uiPart(create(), setData("/n", 1))];
    const history = [shows("m1", setData("/n", 2)), { ...shows("m2", setData("/n", 3)), role: "ROLE_USER" }];
    agent.task = remote("COMPLETED", { history, artifacts: [{ artifactId: "out", parts }] });
    call.stream(artifactOf(parts), status("WORKING", history[0]), { task: agent.task });
    await task.until("COMPLETED");
    expect(await getSurfaces(bay.admin, task.id)).toMatchObject({
      surfaces: [{ data: { n: 2 } }],
      problems: [],
    });
  });

  test("a task with too much of it has no surface, and says why", async () => {
    const { task, call } = await bay.answered("WORKING");
    const half = setData("/page", "x".repeat(A2UI_LIMITS.taskBytes / 2));
    call.stream(
      artifactOf([a2uiPart(create(), half)]),
      status("COMPLETED", shows("m1", half, setData("/page"))),
    );
    await task.until("COMPLETED");
    expect(await getSurfaces(bay.admin, task.id)).toMatchObject({
      surfaces: [],
      problems: [expect.stringContaining("4 MiB")],
    });
  });
});

import { randomUUID } from "node:crypto";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CancelTaskRequest, GetTaskRequest, SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { invalidUnder } from "@/e2e/support/a2ui-schemas";
import { serveSamples } from "./index";

const PACE_MS = 5;
const NEVER_MS = 60_000;

let root;
let stateDir;
let server;

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), "taskbay-samples-"));
  stateDir = join(root, "state");
  server = await serveSamples({ port: 0, stateDir, paceMs: PACE_MS });
});

afterEach(async () => {
  await server.close();
  await rm(root, { recursive: true });
});

/** Starts from a copy taken while the server runs, which is all that a killed process leaves behind. */
async function crashAndRestart(paceMs = PACE_MS) {
  const copy = join(root, randomUUID());
  await cp(stateDir, copy, { recursive: true });
  await server.close();
  stateDir = copy;
  server = await serveSamples({ port: 0, stateDir, paceMs });
}

function connect(slug) {
  const cardUrl = server.cardUrls.find((url) => url.includes(`/${slug}/`));
  return new ClientFactory().createFromUrl(cardUrl, "");
}

function request(text, { task, files = [], configuration } = {}) {
  const ids = { messageId: randomUUID(), taskId: task?.id, contextId: task?.contextId };
  const message = { ...ids, role: "ROLE_USER", parts: [{ text }, ...files] };
  return SendMessageRequest.fromJSON({ message, configuration });
}

const inBackground = { configuration: { returnImmediately: true } };
const getTask = (client, id) => client.getTask(GetTaskRequest.fromJSON({ id }));
const cancelTask = (client, id) => client.cancelTask(CancelTaskRequest.fromJSON({ id }));
const textOf = ({ parts }) => parts.map((part) => part.content.value).join("");
const artifactNamed = (task, name) => task.artifacts.find((artifact) => artifact.name === name);

describe("the server", () => {
  test("serves a card for each sample, marked as a sample and with examples", async () => {
    const cards = await Promise.all(server.cardUrls.map(async (url) => (await fetch(url)).json()));

    expect(cards.map((card) => card.name)).toEqual([
      "Vendor research",
      "Release planner",
      "Refund desk",
      "Room booking",
      "Echo",
    ]);
    for (const card of cards) {
      expect(card.description).toMatch(/^Sample agent:/);
      expect(card.skills[0].examples.length).toBeGreaterThanOrEqual(2);
    }
  });

  test("rejects with the listen error when its port is taken", async () => {
    await expect(serveSamples({ port: server.port, stateDir })).rejects.toMatchObject({ code: "EADDRINUSE" });
  });

  test("closes while a stream is open", async () => {
    await crashAndRestart(NEVER_MS);
    const stream = (await connect("vendor-research")).sendMessageStream(request("Compare"));
    await stream.next();

    await server.close();

    await expect(stream.next()).rejects.toThrow();
  });
});

describe("the scripts", () => {
  test("Vendor research calls a tool, streams a comparison and attaches the prices", async () => {
    const client = await connect("vendor-research");
    const events = [];
    for await (const { payload } of client.sendMessageStream(request("Compare"))) events.push(payload.value);
    const task = await getTask(client, events[0].id);

    expect(task.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
    const [call, response] = task.artifacts.map((artifact) => artifact.parts[0]);
    expect(call.metadata).toEqual({ adk_type: "function_call" });
    expect(response.metadata).toEqual({ adk_type: "function_response" });
    expect(response.content.value.id).toBe(call.content.value.id);

    const chunks = events.filter((event) => event.artifact?.name === "comparison.md");
    const comparison = textOf(artifactNamed(task, "comparison.md"));
    expect(chunks.length).toBeGreaterThan(20);
    expect(chunks.map((chunk) => textOf(chunk.artifact)).join("")).toBe(comparison);
    expect(comparison).toContain("\n| Sample vendor A | $240 | 14 days |\n");

    const [prices] = artifactNamed(task, "sample-prices.csv").parts;
    expect(prices).toMatchObject({ filename: "sample-prices.csv", mediaType: "text/csv" });
    expect(prices.content.value.toString()).toContain("\nSample vendor A,240,14\n");
    const fileNamed = (name) => artifactNamed(task, name).parts[0].content.value.toString();
    expect(fileNamed("sample-chart.svg")).toContain(">$520</text>");
    const quote = fileNamed("sample-quote.pdf");
    expect(quote.slice(Number(/startxref\n(\d+)/.exec(quote)[1]))).toMatch(/^xref\n/);
  });

  test("a script finishes after its caller hangs up", async () => {
    const client = await connect("vendor-research");
    const hangUp = new AbortController();
    const first = await client.sendMessageStream(request("Compare"), { signal: hangUp.signal }).next();
    hangUp.abort();

    await expect
      .poll(async () => (await getTask(client, first.value.payload.value.id)).status.state, { timeout: 4000 })
      .toBe(TaskState.TASK_STATE_COMPLETED);
  });

  test("a running task refuses another message", async () => {
    await crashAndRestart(NEVER_MS);
    const client = await connect("vendor-research");
    const task = await client.sendMessage(request("Compare", inBackground));

    await expect(client.sendMessage(request("Again", { task }))).rejects.toThrow("still working");
    await expect(client.sendMessageStream(request("Again", { task })).next()).rejects.toThrow(
      "still working",
    );
  });

  test("Release planner asks for a region and plans with the answer", async () => {
    const client = await connect("release-planner");
    const paused = await client.sendMessage(request("Plan"));
    expect(paused.status.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
    expect(textOf(paused.status.message)).toBe("Which region should the canary use?");

    const task = await client.sendMessage(request("eu-north", { task: paused }));

    expect(task.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
    expect(textOf(artifactNamed(task, "plan.md"))).toContain("**eu-north**");
    expect(artifactNamed(task, "plan.json").parts[0].content.value).toMatchObject({
      canaryRegion: "eu-north",
    });
  });

  test("Release planner asks again when the answer is blank", async () => {
    const client = await connect("release-planner");
    const paused = await client.sendMessage(request("Plan"));

    const task = await client.sendMessage(request(" ", { task: paused }));

    expect(task.status.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
  });

  test("Room booking speaks valid A2UI, offers a larger room, and books one that fits", async () => {
    const client = await connect("room-booking");
    const paused = await client.sendMessage(request("Book"));
    const book = (room) => {
      const data = [{ action: { name: "book", context: { topic: "Plans", room: [room], people: 6 } } }];
      return client.sendMessage(request("", { task: paused, files: [{ data }] }));
    };

    expect((await book("Harbour")).status.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
    const task = await book("Orchard");

    expect(task.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
    const messages = task.history
      .flatMap(({ parts }) => parts)
      .flatMap(({ mediaType, content }) => (mediaType === "application/a2ui+json" ? content.value : []));
    expect(invalidUnder("server_to_client", messages)).toEqual([]);
    expect(messages.flatMap(({ updateDataModel }) => updateDataModel?.value ?? []).slice(1)).toEqual([
      "Summit",
      "Orchard is booked for 6: Plans",
    ]);
  });

  test("Echo answers with only a message that repeats the text and lists the files", async () => {
    const files = [{ filename: "notes.bin", raw: Buffer.alloc(200_000).toString("base64") }];

    const answer = await (await connect("echo")).sendMessage(request("Hello", { files }));

    expect(answer.taskId).toBe("");
    expect(textOf(answer)).toBe("You said: Hello\n\nYou attached:\n\n- notes.bin (200,000 bytes)");
  });
});

describe("cancel", () => {
  test("stops a running script", async () => {
    await crashAndRestart(20);
    const client = await connect("vendor-research");
    let canceled;
    let last;
    for await (const { payload } of client.sendMessageStream(request("Compare"))) {
      last = payload.value;
      if (last.artifact?.name === "comparison.md") canceled ??= await cancelTask(client, last.taskId);
    }
    await sleep(100);

    expect(last.status.state).toBe(TaskState.TASK_STATE_CANCELED);
    expect(canceled.status.state).toBe(TaskState.TASK_STATE_CANCELED);
    expect((await getTask(client, canceled.id)).artifacts).toEqual(canceled.artifacts);
  });

  test("ends a paused task, which then takes no answer", async () => {
    const client = await connect("release-planner");
    const task = await client.sendMessage(request("Plan"));

    expect((await cancelTask(client, task.id)).status.state).toBe(TaskState.TASK_STATE_CANCELED);
    await expect(client.sendMessage(request("eu-north", { task }))).rejects.toThrow("terminal state");
  });
});

describe("after a restart", () => {
  test("a paused task can still be answered", async () => {
    const paused = await (await connect("release-planner")).sendMessage(request("Plan"));
    await crashAndRestart();

    const task = await (await connect("release-planner")).sendMessage(request("eu-north", { task: paused }));

    expect(task.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
    expect(textOf(artifactNamed(task, "plan.md"))).toContain("eu-north");
  });

  test("a finished task is unchanged, and a damaged file beside it is skipped", async () => {
    const task = await (await connect("vendor-research")).sendMessage(request("Compare"));
    await writeFile(join(stateDir, "vendor-research", "damaged.json"), "{");
    await crashAndRestart();

    expect(await getTask(await connect("vendor-research"), task.id)).toEqual(task);
  });

  test("a task that was running has failed, and says why", async () => {
    await crashAndRestart(NEVER_MS);
    const { id } = await (await connect("vendor-research")).sendMessage(request("Compare", inBackground));
    await crashAndRestart();

    const { status } = await getTask(await connect("vendor-research"), id);

    expect(status.state).toBe(TaskState.TASK_STATE_FAILED);
    expect(textOf(status.message)).toBe(
      "This sample runs inside Taskbay, and stopped with it. Start the task again.",
    );
  });
});

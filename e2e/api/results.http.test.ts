import { text as textOfStream } from "node:stream/consumers";
import { parse } from "content-disposition";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startServer } from "../support/command";
import { listenForTokens } from "../support/freshness";
import { expectProblem, rawRequest } from "../support/http";
import { serveCard } from "../support/loopback";
import { newStore } from "../support/store";

const PAGE = "<script>alert(1)</script>";

let server, agent, agentId;
const streams = new Map();
const read = async (id) => (await server.api("GET", `/tasks/${id}`)).body;
const download = (path, headers) => rawRequest(server, "GET", path, { headers });
const previewOf = (url) => url.replace("?", "/preview?");
const nameOf = ({ headers }) => parse(headers.get("content-disposition")).parameters.filename;

beforeAll(async () => {
  server = await startServer(await newStore());
  agent = await serveCard(undefined, { capabilities: { streaming: true } });
  agent.pages["/rpc"] = async (request, response) => {
    const { id, method, params } = JSON.parse(await textOfStream(request));
    if (method !== "SendStreamingMessage") return response.writeHead(503).end();
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (result) => response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
    streams.set(params.message.messageId, send);
  };
  agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
});
afterAll(() => Promise.all([server?.stop(), agent?.close()]));

/** Starts a task, whose events the test then sends by hand. */
async function openTask() {
  const { task, command } = (await server.api("POST", "/tasks", { agentId, parts: [{ text: "go" }] })).body;
  await expect.poll(() => streams.has(command.messageId)).toBe(true);
  return { id: task.id, send: streams.get(command.messageId), remote: { id: command.id, contextId: "c" } };
}

async function finishWith(...artifacts) {
  const { id, send, remote } = await openTask();
  send({ task: { ...remote, status: { state: "TASK_STATE_COMPLETED" }, artifacts } });
  await expect.poll(async () => (await read(id)).state).toBe("TASK_STATE_COMPLETED");
  return read(id);
}

async function finishWithFile(filename, content = PAGE) {
  const part = { raw: Buffer.from(content).toString("base64"), filename, mediaType: "text/html" };
  const task = await finishWith({ artifactId: "file", parts: [part] });
  return { task, url: task.artifacts[0].parts[0].url };
}

describe("a download", () => {
  test("is opaque bytes, whatever the agent calls them", async () => {
    const answer = await download((await finishWithFile("page.html")).url);
    expect(answer).toMatchObject({ status: 200, body: PAGE });
    expect(Object.fromEntries(answer.headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": expect.stringMatching(/^attachment; filename="?page\.html"?$/),
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    });
  });

  test.each([
    ['Überblick "2026" 経理 😀.csv', 'Überblick "2026" 経理 😀.csv'],
    ["100% a+b&c#d;.txt", "100% a+b&c#d;.txt"],
    ["../..\\notes.txt", ".._.._notes.txt"],
    ["invoice\u202Efdp.exe", "invoice_fdp.exe"],
    ["two\r\nlines.txt", "two lines.txt"],
  ])("of the file %j is named %j", async (given, expected) => {
    expect(nameOf(await download((await finishWithFile(given)).url))).toBe(expected);
  });

  test("of an artifact with a very long name still has headers that a client takes", async () => {
    const name = `${"経".repeat(5000)}.md`;
    const { id } = await finishWith({ artifactId: "long", name, parts: [{ text: "kept" }] });
    const answer = await download(`/api/v1/tasks/${id}/artifacts/long`);
    expect(answer.body).toBe("kept");
    expect(nameOf(answer)).toMatch(/^経+.*\.(md|txt)$/);
  });

  test("finds an artifact whatever its ID holds", async () => {
    const ids = ["a/b", "a%2Fb", "100%", "a b?c#d", "Ärger\\経", "/", "A", "a"];
    const task = await finishWith(
      ...ids.map((artifactId) => ({ artifactId, parts: [{ text: artifactId }] })),
    );
    for (const id of ids) {
      const answer = await download(`/api/v1/tasks/${task.id}/artifacts/${encodeURIComponent(id)}`);
      expect(answer).toMatchObject({ status: 200, body: id });
    }
  });

  test("goes only through the task that has the file", async () => {
    const [mine, other] = [await finishWithFile("a.txt", "mine"), await finishWithFile("a.txt", "other")];
    expectProblem(await download(mine.url.replace(mine.task.id, other.task.id)), 404, "not_found");
  });
});

describe("a preview", () => {
  test("of a page is plain text under a policy that allows no script, and only the console may frame it", async () => {
    const answer = await download(previewOf((await finishWithFile("経理.html")).url));
    expect(answer).toMatchObject({ status: 200, body: PAGE });
    expect(nameOf(answer)).toBe("経理.html");
    expect(Object.fromEntries(answer.headers)).toMatchObject({
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
      "x-frame-options": "SAMEORIGIN",
      "content-security-policy": expect.stringMatching(
        /^default-src 'none';(?!.*script).*frame-ancestors 'self'$/,
      ),
    });
  });

  test("and a download both answer a range", async () => {
    const { url } = await finishWithFile("digits.txt", "0123456789");
    for (const path of [url, previewOf(url)]) {
      const answer = await download(path, { range: "bytes=2-4" });
      expect([answer.status, answer.headers.get("content-range"), answer.body]).toEqual([
        206,
        "bytes 2-4/10",
        "234",
      ]);
      expectProblem(await download(path, { range: "bytes=10-" }), 416, "range_unsatisfiable");
    }
  });
});

test("a task comes whole unless a page of it is asked for", async () => {
  const { id, page } = await finishWith();
  expect(page).toBeNull();
  expect((await read(`${id}?page=last`)).page).toEqual({ number: 1, count: 1 });
  expectProblem(await server.api("GET", `/tasks/${id}?page=0`), 400, "invalid_request");
});

describe("freshness", () => {
  test("gives a token at once, the same for every tab, and another on a change", async () => {
    const tokens = await listenForTokens(server, "?taskId=");
    const heard = tokens.length;
    await finishWith();
    await expect.poll(() => tokens.length).toBeGreaterThan(heard);
    const later = await listenForTokens(server);
    await expect.poll(() => later.at(-1) === tokens.at(-1)).toBe(true);
  });

  test("refreshes a task's page for every chunk, and the lists for none", async () => {
    const { id, send, remote } = await openTask();
    send({ task: { ...remote, status: { state: "TASK_STATE_WORKING" } } });
    await expect.poll(async () => (await read(id)).state).toBe("TASK_STATE_WORKING");
    const page = await listenForTokens(server, `?taskId=${id}`);
    async function chunk() {
      const heard = page.length;
      const artifact = { artifactId: "out", parts: [{ text: "ha" }] };
      send({ artifactUpdate: { taskId: remote.id, contextId: "c", artifact, append: true } });
      await expect.poll(() => page.length).toBeGreaterThan(heard);
    }
    const listToken = async () => (await listenForTokens(server))[0];

    // The first chunks let the tokens of the start itself go by.
    for (let count = 0; count < 4; count++) await chunk();
    const before = await listToken();
    for (let count = 0; count < 4; count++) await chunk();
    expect(await listToken()).toBe(before);
  });

  test("answers HEAD without leaving a stream open", async () => {
    expect(await rawRequest(server, "HEAD", "/api/freshness")).toMatchObject({ status: 200 });
  });
});

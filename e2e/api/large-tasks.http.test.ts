import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { MiB } from "@/lib/platform/limits";
import { startServer } from "../support/command";
import { ScriptedAgent } from "../support/scripted-agent";
import { newStore } from "../support/store";
import { chunk, status, task } from "../support/wire";

const LETTERS = [..."abcdefgh"];

test("eight events of 15 MiB are read in answers of at most 16 MiB, and all of them can be reached", async () => {
  const agent = new ScriptedAgent();
  const [server] = await Promise.all([startServer(await newStore()), agent.start()]);
  onTestFinished(() => Promise.all([server.crash(), agent.stop()]));
  const agentId = (await server.api("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
  const { id } = (await server.api("POST", "/tasks", { agentId, parts: [{ text: "Go" }] })).body.task;
  agent.task = task("WORKING");
  const events = LETTERS.map((letter) => chunk(`${letter} `.repeat(7.5 * MiB)));
  (await agent.next("send")).stream({ task: agent.task }, ...events, status("COMPLETED")).end();
  await expect
    .poll(async () => (await server.api("GET", "/tasks")).body.items[0].state, { timeout: 100_000 })
    .toBe("TASK_STATE_COMPLETED");

  async function read(path, most = 16 * MiB) {
    const response = await server.fetch(path);
    const body = await buffer(response.body);
    expect([path, response.status, body.length <= most]).toEqual([path, 200, true]);
    return body.toString();
  }
  async function page(query) {
    const { page, artifacts } = JSON.parse(await read(`/api/v1/tasks/${id}${query}`));
    const [{ portion, parts }] = artifacts;
    return [page, portion, parts[0].text[0], parts[0].text.length];
  }
  const expected = LETTERS.map((letter, at) => {
    const place = { number: at + 1, count: 8 };
    return [place, place, letter, 15 * MiB];
  });
  expect(await Promise.all(LETTERS.map((_, at) => page(`?page=${at + 1}`)))).toEqual(expected);
  expect([await page("?page=last"), await page("")]).toEqual([expected[7], expected[7]]);
  expect(JSON.parse(await read(`/api/v1/tasks/${id}/events`)).next).not.toBeNull();
  expect(await read(`/tasks/${id}`, MiB)).toContain("h h h");
  expect(await read(`/tasks/${id}?timeline=3`, MiB)).toContain("c c c");
});

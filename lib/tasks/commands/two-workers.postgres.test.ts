import { expect, onTestFinished, test } from "vitest";
import { openWithAgents } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { newId } from "@/lib/platform/ids";
import { startWorker } from "@/workers/loops";

const bay = openWithAgents();

test("two workers send each message once", async () => {
  const second = await startWorker();
  onTestFinished(() => second.stop());
  const agent = await bay.connect();
  agent.on.send = (call) => call.stream({ task: remote("COMPLETED", { id: newId() }) }).end();
  const tasks = await Promise.all(Array.from({ length: 30 }, () => bay.start(agent)));
  for (const task of tasks) await task.until("COMPLETED");

  const received = agent.got("send").map(({ message }) => message.messageId);
  expect(received.sort()).toEqual(tasks.map(({ opener }) => opener.messageId).sort());
});

import { expect, test } from "vitest";
import { drain } from "@/e2e/support/drain";
import { openWithAgents } from "@/e2e/support/tasks";
import { task as remote } from "@/e2e/support/wire";
import { startWorker } from "@/workers/loops";

const bay = openWithAgents({ settings: { A2A_LEASE_SECONDS: "600" } });

test("a stopping worker hands back a command that has not left, and the next one sends it once", async () => {
  const { agent, task } = await bay.answered("INPUT_REQUIRED", { streaming: false });
  const [waiting, answerWith] = [agent.task, agent.withholdTask()];
  const reply = await task.send("Yes");
  // The check before the dispatch is the GetTask in the reply's own trace.
  const earlier = agent.got("send")[0].headers.traceparent;
  await drain();
  expect(agent.got("get").some(({ headers }) => headers.traceparent !== earlier)).toBe(true);

  const stopped = bay.worker.stop();
  answerWith(waiting);
  await stopped;
  await task.command({ status: "pending", error: null }, reply);
  expect(agent.got("send")).toHaveLength(1);

  bay.worker = await startWorker();
  (await agent.next("send")).answer({ task: remote("COMPLETED") });
  await task.command("succeeded", reply);
  expect(agent.got("send")).toHaveLength(2);
});

test("a send that outlasts the wait is uncertain, and is not sent again", async () => {
  const { agent, task } = await bay.sent();
  bay.config.shutdownMs = 0;
  await bay.worker.stop();
  await task.command("uncertain");
  bay.worker = await startWorker();
  await drain();
  expect(agent.got("list")).toHaveLength(1);
  expect(agent.got("send")).toHaveLength(1);
});

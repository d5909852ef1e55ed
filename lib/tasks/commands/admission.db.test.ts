import { expect, onTestFinished, test } from "vitest";
import { openWithApprovals } from "@/e2e/support/approvals";
import { runDesk } from "@/e2e/support/desk";
import { drain } from "@/e2e/support/drain";
import { queueIfJob } from "@/lib/platform/db/waiting";
import { LIMITS } from "@/lib/platform/limits";
import { problemResponse } from "@/lib/platform/problem";
import { inTrace } from "@/lib/platform/trace";
import { listTasks } from "../list-tasks";

const bay = openWithApprovals({ settings: { A2A_LEASE_SECONDS: "2", A2A_LOG_LEVEL: "silent" } });

test("a burst of tasks is accepted, and each is sent once and finishes, however short the leases", async () => {
  const agent = runDesk(await bay.connect());
  await Promise.all(Array.from({ length: 60 }, (_, at) => bay.start(agent, { text: `Finish ${at}` })));
  const completed = () => listTasks(bay.admin, { agentId: agent.id, status: "completed", limit: 200 });
  await drain();
  expect((await completed()).items).toHaveLength(60);
  expect((await completed()).items.filter(({ trouble }) => trouble)).toEqual([]);
  expect(agent.got("send")).toHaveLength(60);
});

test("behind a backlog a new task is refused and leaves nothing, while answers, decisions and cancels get in", async () => {
  const agent = runDesk(await bay.connect());
  const [asking, held, running] = await Promise.all(
    ["Ask", "Approve it", "Run"].map((text) => bay.start(agent, { text })),
  );
  await Promise.all([asking.until("INPUT_REQUIRED"), running.until("WORKING")]);
  const request = await bay.requests(held, "pending");
  const objects = bay.objects();

  let endBacklog;
  const backlogEnded = new Promise((resolve) => (endBacklog = resolve));
  onTestFinished(() => endBacklog());
  for (let jobs = 0; jobs < LIMITS.backlog + 20; jobs++)
    inTrace(null, { jobId: "busy" }, () => queueIfJob(() => backlogEnded));
  const refused = problemResponse(
    await bay.start(agent, { text: "Finish too", key: "again" }).catch((error) => error),
  );
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "3"]);
  expect((await refused.json()).detail).toContain("too busy to start another task");
  expect(bay.objects()).toEqual(objects);
  expect((await listTasks(bay.admin, { agentId: agent.id, limit: 9 })).items).toHaveLength(3);
  await Promise.all([asking.send("West"), bay.decide(request, "approve"), running.cancel(bay.admin)]);

  endBacklog();
  await Promise.all([asking.until("COMPLETED"), held.until("COMPLETED"), running.until("CANCELED")]);
  await (await bay.start(agent, { text: "Finish too", key: "again" })).until("COMPLETED");
});

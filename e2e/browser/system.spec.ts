import { serveLoopback } from "../support/loopback";
import { task } from "../support/wire";
import { expect, open, test } from "./fixtures";

const TOKEN = "a-token-for-scraping";

test.use({ start: { settings: { A2A_NOTIFY_ATTEMPTS: "1", A2A_METRICS_TOKEN: TOKEN } } });

test("an administrator sees the worker, and retries a job that has failed", async ({
  page,
  taskbay,
  agent,
}) => {
  let status = 500;
  const receiver = await serveLoopback((_, response) => response.writeHead(status).end());
  try {
    const channel = { name: "Hook", format: "webhook", url: receiver.origin, topics: ["finished"] };
    await taskbay.api("POST", "/channels", channel);
    agent.on.send = (call) => call.stream({ task: task("COMPLETED") }).end();
    await taskbay.start(await taskbay.connect(agent), "Go");

    await open(page, "/settings/system");
    await expect(page.getByRole("list", { name: "Workers" })).toContainText("Running");
    const jobs = page.getByRole("list", { name: "Jobs" });
    await expect(jobs).toContainText(/Call a webhook.*Failed.*HTTP 500/);

    const scrape = (headers) => fetch(`${taskbay.url}/api/metrics`, { headers });
    expect((await scrape()).status).toBe(401);
    expect(await (await scrape({ authorization: `Bearer ${TOKEN}` })).text()).toContain(
      'taskbay_jobs_troubled{status="failed"} 1\n',
    );

    status = 200;
    await jobs.getByRole("button", { name: "Retry" }).click();
    await expect(page.getByText("None has failed")).toBeVisible();
    expect(receiver.seen.requests).toHaveLength(2);
  } finally {
    await receiver.close();
  }
});

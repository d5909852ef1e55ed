import { composer, download, expect, FIRST_START, open, state, test, timeline } from "./fixtures";

test(
  "a person connects an agent, runs a task through a crash, answers it and takes the result",
  FIRST_START,
  async ({ page: firstTab, context, taskbay, peer }) => {
    const messagesBefore = peer.lines.filter((line) => line.startsWith("MESSAGE")).length;
    await open(firstTab, "/");
    await firstTab.getByRole("link", { name: "Connect an agent" }).click();
    await firstTab.getByLabel("Agent address").fill(`  ${peer.origin.replace("http://", "")}/ `);
    await firstTab.getByRole("button", { name: "Preview" }).click();
    await expect(firstTab.getByRole("region", { name: "Preview" })).toContainText("A2A 1.0 over JSON-RPC");
    await firstTab.getByRole("button", { name: "Connect", exact: true }).click();

    await firstTab.getByRole("link", { name: "New task" }).click();
    await composer(firstTab).fill("Write the report");
    await firstTab.getByRole("button", { name: "Start task" }).click();
    await expect(timeline(firstTab).getByRole("heading", { name: "Quarterly report" })).toBeVisible();
    const taskUrl = firstTab.url();

    await firstTab.close();
    await taskbay.restart();

    const page = await context.newPage();
    await open(page, taskUrl);
    await expect(state(page)).toHaveText("Question");
    await expect(timeline(page)).toContainText("End of draft.");
    await expect(timeline(page).getByText("Which region should the export cover?")).toHaveCount(1);
    await composer(page).fill("Nordics");
    await composer(page).press("Control+Enter");

    await expect(state(page)).toHaveText("Completed");
    await expect(composer(page)).toBeEmpty();
    expect(await download(page, "export.csv")).toEqual({
      name: "export.csv",
      text: "region,total\nNordics,42\n",
    });
    expect((await download(page, "report.md")).text).toMatch(/^# Quarterly report[^]*End of draft\.\s*$/);
    expect(peer.lines.filter((line) => line.startsWith("MESSAGE"))).toHaveLength(messagesBefore + 2);
  },
);

test("the sample agents start from the first screen", async ({ page }) => {
  await open(page, "/");
  await page.getByRole("button", { name: "Start the sample agents" }).click();
  await expect(page.getByRole("row", { name: /Vendor research Sample/ })).toContainText("Healthy");

  await page.getByRole("link", { name: "Vendor research" }).click();
  await page.getByRole("link", { name: "New task" }).click();
  await page.getByRole("button", { name: "Compare three log storage vendors" }).click();
  await page.getByRole("button", { name: "Start task" }).click();
  await expect(state(page)).toHaveText("Completed");
  await expect(timeline(page).getByRole("cell", { name: "$310" })).toBeVisible();

  await expect(timeline(page).getByText("Arguments")).toBeHidden();
  await timeline(page).getByText("search_sample_catalog").click();
  await expect(timeline(page).getByText("Arguments")).toBeVisible();
});

test("files travel with a message, and a follow-up keeps the context", async ({ page, taskbay, peer }) => {
  await taskbay.connect(peer);
  await open(page, "/tasks/new");
  await composer(page).fill("Count these");
  const files = page.locator("input[type=file]");

  await files.setInputFiles({
    name: "huge.bin",
    mimeType: "application/octet-stream",
    buffer: Buffer.alloc(11 << 20),
  });
  await expect(page.getByRole("main").getByRole("alert")).toContainText("10 MiB");
  await page.getByRole("button", { name: "Remove huge.bin" }).click();
  await files.setInputFiles({
    name: "売上 2026.csv",
    mimeType: "text/csv",
    buffer: Buffer.from("a,b\r\n1,2\r\n"),
  });
  await files.setInputFiles({
    name: "large.bin",
    mimeType: "application/octet-stream",
    buffer: Buffer.alloc(9 << 20),
  });
  await page.getByRole("button", { name: "Start task" }).click();

  await expect(timeline(page)).toContainText("売上 2026.csv:10");
  await expect(timeline(page)).toContainText(`large.bin:${9 << 20}`);
  expect(await download(page, "売上 2026.csv")).toEqual({ name: "売上 2026.csv", text: "a,b\r\n1,2\r\n" });

  await expect(state(page)).toHaveText("Completed");
  await composer(page).fill("And the rest");
  await page.getByRole("button", { name: "Follow up" }).click();
  await expect(timeline(page)).toContainText("echo: And the rest");
  const [second, first] = (await taskbay.api("GET", "/tasks")).body.items;
  expect(second.remoteContextId).toBe(first.remoteContextId);
});

test("a task can be started, answered and cancelled with no JavaScript", async ({
  browser,
  taskbay,
  peer,
}) => {
  const page = await browser.newPage({ baseURL: taskbay.url, javaScriptEnabled: false });
  const reloadUntil = (text) =>
    expect.poll(async () => (await page.goto(page.url()), state(page).textContent())).toBe(text);
  const startAndPause = async () => {
    await page.goto("/tasks/new");
    await composer(page).fill("approve");
    await page.getByRole("button", { name: "Start task" }).click();
    await reloadUntil("Question");
  };

  await page.goto("/agents/new");
  await page.getByLabel("Agent address").fill(peer.origin);
  await page.getByRole("button", { name: "Preview" }).click();
  await page.getByRole("button", { name: "Connect", exact: true }).click();

  await startAndPause();
  await composer(page).fill("fine");
  await page.getByRole("button", { name: "Send" }).click();
  await reloadUntil("Completed");
  await expect(timeline(page)).toContainText("echo: fine");

  await startAndPause();
  await page.getByRole("button", { name: "Cancel task" }).click();
  await page.getByRole("button", { name: "Yes, cancel it" }).click();
  await reloadUntil("Cancelled");
  await page.close();
});

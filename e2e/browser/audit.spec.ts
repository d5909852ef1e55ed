import { readFile } from "node:fs/promises";
import { expect, open, test } from "./fixtures";

test("a task's trail leads to the audit page, whose filters stay in the URL and narrow the export", async ({
  page,
  taskbay,
  peer,
}) => {
  const taskId = await taskbay.start(await taskbay.connect(peer), "<b>Please</b> approve");
  await open(page, `/tasks/${taskId}?details=1`);
  const trail = page.getByRole("region", { name: "Audit trail" });
  await expect(trail).toContainText("stopped to wait for an answer");
  await trail.getByRole("link", { name: "Open in Audit" }).click();

  const rows = page.getByRole("table", { name: "Audit trail" }).locator("tbody tr");
  await page.getByRole("combobox", { name: "Who" }).selectOption("A member");
  await expect(page).toHaveURL(`/audit?actor=user&taskId=${taskId}`);
  await expect(rows).toHaveText([/Local administrator started the task.*<b>Please<\/b> approve/]);

  const from = page.getByRole("textbox", { name: "From date" });
  await from.fill("01/02/2020");
  await from.press("Enter");
  await expect(page.getByText("could have the day or the month first")).toBeVisible();
  await from.fill(" 1 FEB 2020 ");
  await from.press("Enter");
  await expect(rows).toHaveCount(1);

  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export as CSV" }).click(),
  ]);
  expect(file.suggestedFilename()).toMatch(/^audit-[\d-]+-filtered\.csv$/);
  expect((await readFile(await file.path(), "utf8")).trim().split("\r\n").slice(1)).toEqual([
    expect.stringContaining(",task.started,Local administrator,"),
  ]);

  await page.getByText("Key and checkpoint").click();
  await page.getByRole("button", { name: "Sign now" }).click();
  await expect(page.getByText(/^All \d+ audit events are signed$/)).toBeVisible();
});

import { execFileSync } from "node:child_process";
import { checkPage, expect, open, test } from "./fixtures";

test("retention is set after a dry run, and the organization is exported", async ({ page }) => {
  await open(page, "/settings/data");
  const setting = page.getByRole("main").getByRole("status");
  const days = page.getByRole("textbox", { name: "Days to keep a finished task" });
  await days.fill("soon");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(days).toHaveAccessibleDescription(/^This must be/);
  await days.fill(" 30 ");
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByText("0 tasks would be redacted now")).toBeVisible();
  await expect(setting.filter({ hasText: "kept for ever" })).toBeVisible();
  await checkPage(page);

  await page.getByRole("button", { name: "Keep for 30 days" }).click();
  await page.getByRole("button", { name: "Yes, set it" }).click();
  await expect(setting.filter({ hasText: "redacted 30 days after" })).toBeVisible();

  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export the organization" }).click(),
  ]);
  expect(execFileSync("tar", ["-tzf", await file.path()], { encoding: "utf8" })).toContain("manifest.json");
});

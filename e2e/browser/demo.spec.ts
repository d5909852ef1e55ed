import { expect, open, state, test, timeline } from "./fixtures";

test.use({ start: { args: ["--demo"] } });

test("--demo has a report streaming, and a question, forms and an approval waiting", async ({
  page,
  taskbay,
}) => {
  const reportLink = () => /streaming at (\S+)/.exec(taskbay.printed())?.[1];
  await expect.poll(reportLink).toBeDefined();
  await open(page, reportLink());
  await expect(timeline(page).getByRole("heading", { name: "Sample vendor comparison" })).toBeVisible();
  await expect(state(page)).toHaveText("Working");

  await expect(page.getByRole("status").filter({ hasText: "For you in the inbox: 4" })).toBeAttached();
  await page.getByRole("link", { name: "Inbox" }).click();
  const rows = page.getByRole("list", { name: "Items" }).getByRole("link");
  for (const text of ["Refund $4820", "Which order", "Which region", "Which room"])
    await expect(rows.filter({ hasText: text })).toHaveCount(1);
  await page.getByRole("link", { name: "Approve" }).click();
  await page.getByRole("button", { name: "Yes, approve" }).click();
  await expect(page.getByRole("status").filter({ hasText: "For you in the inbox: 3" })).toBeAttached();
});

import { checkPage, expect, test } from "./fixtures";

test.use({ storageState: { cookies: [], origins: [] } });

const keyPage = (page) => page.getByRole("heading", { name: "Open Taskbay with your link" });
const live = (page) => page.getByText("Live", { exact: true });

test("the bare address says where the link is, and the link opens the console and leaves the address bar", async ({
  page,
  taskbay,
}) => {
  expect((await page.goto("/")).status()).toBe(401);
  await expect(keyPage(page)).toBeVisible();
  for (const width of [390, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    await checkPage(page);
  }

  const seen = [];
  page.on("request", (request) => seen.push(request.url(), request.headers().referer ?? ""));
  await page.goto(taskbay.link);
  await expect(live(page)).toBeVisible();
  expect([page.url(), ...seen].filter((address) => address.includes("key="))).toEqual([taskbay.link]);

  // As from a notification in a mail program: the click comes from another site.
  await page.goto(`data:text/html,<a href="${taskbay.url}/settings/tokens">Open</a>`);
  await page.getByRole("link").click();
  await expect(live(page)).toBeVisible();
  await expect(page).toHaveURL("/settings/tokens");
});

test("a deep link goes on to its page once the link is pasted there, and a wrong key is named", async ({
  page,
  taskbay,
}) => {
  const paste = async (text) => {
    await page.getByLabel("paste the link").fill(text);
    await page.getByRole("button", { name: "Open" }).click();
  };
  await page.goto("/inbox?view=all");
  await paste("not the key");
  await expect(page.getByRole("alert")).toContainText("That key is not");
  await expect(page).toHaveURL("/inbox?view=all");
  await paste(` ${taskbay.link} `);
  await expect(live(page)).toBeVisible();
  await expect(page).toHaveURL("/inbox?view=all");
});

test("a waiting tab goes on when the link was opened in another", async ({ page, context, taskbay }) => {
  await page.goto("/settings/tokens");
  await (await context.newPage()).goto(taskbay.link);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(live(page)).toBeVisible();
});

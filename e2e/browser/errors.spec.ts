import { execute } from "../support/postgres";
import { checkPage, expect, test } from "./fixtures";

const failed = (page) => page.getByRole("heading", { name: "This page could not be shown" });

test("a page that fails says so, and is shown by itself once it can be", async ({
  page,
  taskbay: { settings },
}) => {
  test.skip(!settings.A2A_DATABASE_URL, "Nobody else can reach into PGlite.");
  await execute(settings.A2A_DATABASE_URL, "alter table notification_channels rename to hidden");
  await page.goto("/settings/channels");
  await expect(failed(page)).toBeVisible();
  await checkPage(page);

  await execute(settings.A2A_DATABASE_URL, "alter table hidden rename to notification_channels");
  await expect(page.getByRole("heading", { name: "Channels" }).first()).toBeVisible();
});

test("a request that is refused at the door gets a page with the reason", async ({ page }) => {
  await page.setExtraHTTPHeaders({ origin: "https://elsewhere.example" });
  expect((await page.goto("/inbox")).status()).toBe(403);
  await expect(failed(page)).toBeVisible();
  await checkPage(page);
});

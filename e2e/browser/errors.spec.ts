import { execute } from "../support/postgres";
import { checkPage, expect, open, test } from "./fixtures";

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

for (const javaScriptEnabled of [true, false])
  test.describe(javaScriptEnabled ? "with a script" : "with no script", () => {
    test.use({ javaScriptEnabled });

    test("an error stands beside its field, and what was typed stays", async ({ page }) => {
      await (javaScriptEnabled ? open(page, "/agents/new") : page.goto("/agents/new"));
      const address = page.getByRole("textbox", { name: "Agent address", exact: true });
      await address.fill("ftp://agent.example");
      await page.getByText("The agent needs a credential").click();
      await page.getByLabel("Kind").selectOption("basic");
      await page.getByLabel("Password", { exact: true }).fill("hunter2");
      await page.getByRole("button", { name: "Preview" }).click();

      await expect(address).toHaveAccessibleDescription(/^This must be an http or https address\./);
      await expect(address).toHaveAttribute("aria-invalid", "true");
      await expect(address).toHaveValue("ftp://agent.example");
      await expect(page.getByLabel("Kind")).toHaveValue("basic");
      await expect(page.getByRole("main").getByRole("alert")).toHaveCount(1);
      if (javaScriptEnabled) await expect(address).toBeFocused();
      else expect(await page.content()).not.toContain("hunter2");
    });
  });

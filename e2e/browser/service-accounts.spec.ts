import { checkPage, expect, open } from "./fixtures";
import { firstLink, join, test } from "./signed-in";

const row = (page, list, text) =>
  page.getByRole("list", { name: list }).getByRole("listitem").filter({ hasText: text });

test("an administrator gives a program a service account, and removing it ends its tokens", async ({
  page,
  request,
  taskbay,
}) => {
  test.slow();
  const send = (token, path, data) =>
    request.fetch(`/api/v1${path}`, {
      method: data ? "POST" : "GET",
      data,
      headers: { authorization: `Bearer ${token}` },
    });
  async function makeCallToken(name) {
    await page.getByLabel("Where it runs").fill(name);
    await page.getByRole("button", { name: "Create call token" }).click();
  }
  const callToken = page.getByRole("textbox", { name: "Call token" });

  await join(page, firstLink(taskbay), "Administrator");
  const agent = await (
    await page.request.post("/api/v1/agents", { data: { protocol: "caller", name: "Billing" } })
  ).json();

  await open(page, "/settings/people");
  await page.getByLabel("New service account").fill(" Deploy bot ");
  await page.getByRole("button", { name: "Add service account" }).click();
  await expect(page.getByRole("heading", { name: "Deploy bot (service account)" })).toBeVisible();
  const accountPage = page.url();
  await expect(page.getByRole("checkbox")).toHaveCount(2);
  await makeCallToken("Build server");
  await expect(page.getByText("needs permission to operate that agent")).toBeVisible();

  await open(page, `/settings/access?agentId=${agent.id}`);
  await page.getByRole("combobox", { name: "Who" }).selectOption("Deploy bot (service account)");
  await page.getByRole("combobox", { name: "May" }).selectOption("operate");
  await page.getByRole("button", { name: "Grant" }).click();
  await expect(row(page, "Who has access", "Deploy bot (service account)")).toBeVisible();

  await open(page, accountPage);
  await page.getByLabel("What it is for").fill("Report");
  await page.getByRole("button", { name: "Create token" }).click();
  const reader = await page.getByRole("textbox", { name: "Token", exact: true }).inputValue();
  expect(await (await send(reader, "/me")).json()).toMatchObject({
    name: "Deploy bot",
    serviceAccount: true,
  });
  await makeCallToken("Build server");
  const caller = await callToken.inputValue();
  await checkPage(page);
  const call = await (await send(caller, "/calls", { tool: "refund", args: {}, waitSeconds: 0 })).json();
  expect(call.status).toBe("pending");

  await open(page, "/settings/tokens");
  await makeCallToken("Laptop");
  await expect(row(page, "Tokens", "Laptop")).toContainText("Yours · for Billing");
  await expect(row(page, "Tokens", "Build server")).toContainText(
    "Deploy bot (service account) · for Billing",
  );
  await row(page, "Tokens", "Report").getByRole("button", { name: "Revoke" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(row(page, "Tokens", "Report")).toBeHidden();
  expect((await send(reader, "/me")).status()).toBe(401);

  await open(page, "/audit");
  await expect(page.getByText("added Deploy bot (service account) as an operator")).toBeVisible();

  await open(page, "/settings/people");
  await expect(row(page, "Members", "Deploy bot")).toBeHidden();
  await checkPage(page);
  await row(page, "Service accounts", "Deploy bot").getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("There is no service account.")).toBeVisible();
  expect((await send(caller, "/calls?limit=1")).status()).toBe(401);
});

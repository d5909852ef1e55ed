import { Webhook } from "standardwebhooks";
import { runDesk } from "../support/desk";
import { startDevice, startReceiver } from "../support/receivers";
import { checkPage, expect, open, test } from "./fixtures";

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 360, height: 740 },
    hasTouch: true,
    isMobile: true,
    permissions: ["notifications"],
  });

  test(
    "push is turned on, shows with no tab open, and its tap leads to the item",
    { tag: "@whole-browser" },
    async ({ page, context, taskbay, agent }) => {
      const phone = await startDevice();
      // A real subscription would call the browser's push service. This test's own takes its place.
      await context.addInitScript((subscription) => {
        const made = { ...subscription, toJSON: () => subscription };
        PushManager.prototype.subscribe = async ({ applicationServerKey }) => (
          (localStorage.key_ = applicationServerKey),
          made
        );
        PushManager.prototype.getSubscription = async () => (localStorage.key_ ? made : null);
      }, phone.subscription);

      await open(page, "/settings/notifications");
      await page.getByLabel("Name of this device").fill("My phone");
      await page.getByRole("button", { name: "Turn on push here" }).tap();
      await expect(page.getByText("On for this device")).toBeVisible();
      await checkPage(page);
      const key = await page.evaluate(() => localStorage.key_);
      const manifest = await (
        await page.request.get(await page.locator("link[rel=manifest]").getAttribute("href"))
      ).json();
      for (const { src } of manifest.icons)
        expect((await page.request.get(src)).headers()["content-type"]).toBe("image/png");
      expect(manifest.display).toBe("standalone");

      await page.goto("about:blank");
      await taskbay.start(await taskbay.connect(runDesk(agent)), "Approve the refund");
      await expect.poll(() => phone.got).toHaveLength(1);
      expect(phone.got[0].headers.authorization).toContain(`k=${key}`);
      const devtools = await context.newCDPSession(page);
      const registered = new Promise((resolve) =>
        devtools.on(
          "ServiceWorker.workerRegistrationUpdated",
          ({ registrations: [one] }) => one && resolve(one.registrationId),
        ),
      );
      await devtools.send("ServiceWorker.enable");
      // Chromium forgets a notification if the list is read while it is being shown, so the list is not polled.
      const [worker] = context.serviceWorkers();
      await worker.evaluate(() => {
        const show = self.registration.showNotification.bind(self.registration);
        self.registration.showNotification = (...given) => show(...given).then(() => (self.shown = true));
      });
      const data = JSON.stringify(phone.shown()[0]);
      await devtools.send("ServiceWorker.deliverPushMessage", {
        origin: taskbay.url,
        registrationId: await registered,
        data,
      });

      await expect.poll(() => worker.evaluate(() => self.shown)).toBe(true);
      const titles = await worker.evaluate(async () =>
        (await self.registration.getNotifications()).map(({ title }) => title),
      );
      expect(titles).toEqual(["Scripted asks for approval"]);
      // Only a real tap may open a window, so this one is asked where it would.
      const opened = await worker.evaluate(async () => {
        const [notification] = await self.registration.getNotifications();
        return new Promise((resolve) => {
          self.clients.openWindow = resolve;
          self.dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil() {} }));
        });
      });
      await open(page, opened);
      await expect(page.getByRole("link", { name: "Notifications 1" })).toBeVisible();
      await page.getByRole("heading", { name: "Approve the refund" }).tap();
      await expect(page.getByRole("link", { name: "Notifications", exact: true })).toBeVisible();

      await page.getByRole("link", { name: "Inbox 1" }).tap();
      await checkPage(page);
      await page.getByRole("list", { name: "Items" }).getByRole("link").tap();
      await expect(page.getByRole("button", { name: "Approve" })).toBeInViewport({ ratio: 1 });
      await checkPage(page);
      await page.getByRole("button", { name: "Approve" }).tap();
      await expect(page.getByText("Nothing needs you")).toBeVisible();
      await phone.close();
    },
  );
});

test("an administrator sets up a webhook and an escalation, and retries a delivery that failed", async ({
  page,
  taskbay,
  agent,
}) => {
  const hook = await startReceiver();
  const agentId = await taskbay.connect(runDesk(agent));
  await open(page, "/settings/channels");
  await page.getByLabel("Name", { exact: true }).fill("On-call");
  await page.getByLabel("Format").selectOption("Signed webhook");
  await page.getByLabel("Address").fill(` ${hook.url} `);
  await page.getByLabel("Questions, sign-ins").uncheck();
  await page.getByRole("button", { name: "Create channel" }).click();
  const verifier = new Webhook(await page.getByLabel("Signing secret").inputValue());
  await page.getByRole("button", { name: "Send a test" }).click();
  await expect(page.getByText("Delivered", { exact: true })).toBeVisible();
  await checkPage(page);

  await page.getByRole("link", { name: "Escalation" }).click();
  await page.getByRole("link", { name: "New policy" }).click();
  const step = page.getByRole("group", { name: "Step 1", exact: true });
  await step.getByLabel("after").fill("1");
  await step.getByRole("combobox").selectOption("Local administrator");
  await page.getByRole("button", { name: "Save policy" }).click();
  await expect(step.getByLabel("after")).toHaveAccessibleDescription(/a time with its unit/);
  await step.getByLabel("after").fill("0");
  await page.getByRole("button", { name: "Save policy" }).click();
  await expect(step.getByLabel("after")).toHaveAccessibleDescription(/leave people some time/);
  await checkPage(page);
  await step.getByLabel("after").fill("1 Second");
  await page.getByRole("button", { name: "Save policy" }).click();
  await expect(page.getByText("After 1 s, to Local administrator")).toBeVisible();

  hook.status = 410;
  await taskbay.start(agentId, "Plan the canary");
  await expect(page.getByRole("link", { name: "Not delivered 1" })).toBeVisible();
  await page.getByRole("link", { name: "Channels" }).click();
  await expect(page.getByRole("list", { name: "Channels" })).toContainText(/Last delivery failed.*HTTP 410/);
  await page.getByRole("link", { name: "See deliveries" }).click();
  await expect(page.getByRole("list", { name: "Deliveries" })).toContainText(/On-call.*Failed.*HTTP 410/);
  await checkPage(page);
  hook.status = 204;
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.getByText("None has failed")).toBeVisible();
  expect(hook.got.map(({ text, headers }) => verifier.verify(text, headers).type)).toEqual([
    "test",
    "task.escalated",
    "task.escalated",
  ]);

  await page.getByRole("link", { name: "Notifications 2" }).click();
  await expect(page.getByRole("list", { name: "Notifications" })).toContainText(
    /was escalated.*Plan the canary.*asks a question/,
  );
  await checkPage(page);
  const { next } = (await taskbay.api("GET", "/notifications?limit=1")).body;
  await open(page, `/notifications?cursor=${next}`);
  await page.getByRole("button", { name: "Mark all as read" }).click();
  await expect(page.getByRole("button", { name: "Mark all as read" })).toBeHidden();
  await page.getByRole("link", { name: "First page" }).click();
  await expect(page.getByRole("button", { name: "Mark as unread" })).toHaveCount(2);
  await hook.close();
});

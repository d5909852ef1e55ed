import { expect, onTestFinished, test } from "vitest";
import { eventually } from "@/e2e/support/eventually";
import { serveLoopback } from "@/e2e/support/loopback";
import { sendWithoutDelay } from "@/e2e/support/no-delay";
import { startMailServer } from "@/e2e/support/receivers";
import { openWithTeams } from "@/e2e/support/team";
import { newId } from "@/lib/platform/ids";
import { createChannel, listDeliveries, savePreferences } from ".";

sendWithoutDelay();
const bay = openWithTeams();

async function closedAfterTest(starting) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

/** The delivery to that destination, once its first attempt has gone wrong. A socket's time-out follows the real clock. */
const afterFirstAttempt = (destination) =>
  eventually(async () => {
    const { items } = await listDeliveries(bay.admin, { limit: 99 });
    const found = items.find((one) => one.destination === destination);
    expect(found).toBeDefined();
    return found;
  });

const never = () => new Promise(() => {});
const MAY_HAVE_ARRIVED = {
  status: "failed",
  attempts: 1,
  error: expect.stringContaining("may have arrived"),
};
const TRIED_AGAIN = { status: "retrying" };

test.each([
  ["takes the mail and is silent", {}, never, MAY_HAVE_ARRIVED, 1],
  ["is silent before it has the mail", { onRcptTo() {} }, never, TRIED_AGAIN, 0],
  [
    "puts the mail off",
    {},
    () => {
      throw Object.assign(new Error("Try later"), { responseCode: 451 });
    },
    TRIED_AGAIN,
    0,
  ],
])("a mail server that %s", async (_, options, accept, outcome, arrived) => {
  const mail = Object.assign(await closedAfterTest(startMailServer(options)), { accept });
  bay.config.smtp = { url: `${mail.settings.A2A_SMTP_URL}?socketTimeout=1500`, from: "taskbay@example.com" };
  const desk = await bay.desk();
  const [name, address] = [newId(), `${newId()}@example.com`];
  const reader = await desk.member(name);
  await savePreferences(reader, { address });
  await desk.task(reader);
  expect(await afterFirstAttempt(name)).toMatchObject(outcome);
  expect(mail.to(address)).toHaveLength(arrived);
});

const hangUp = (request, response) => request.resume().on("end", () => response.destroy());
const answer = (status) => (_, response) => response.writeHead(status).end();

test.each([
  ["slack", "hangs up after the message", hangUp, MAY_HAVE_ARRIVED],
  ["slack", "is behind a gateway that timed out", answer(504), MAY_HAVE_ARRIVED],
  ["slack", "is busy", answer(429), TRIED_AGAIN],
  ["slack", "cannot be reached", null, TRIED_AGAIN],
  ["webhook", "hangs up, and can tell a repeat by its ID", hangUp, TRIED_AGAIN],
])("a %s channel that %s", async (format, _, handle, outcome) => {
  const server = await closedAfterTest(serveLoopback(handle ?? undefined));
  if (!handle) await server.close();
  const desk = await bay.desk();
  const { name } = await createChannel(bay.admin, {
    name: newId(),
    format,
    url: server.origin,
    agentId: desk.id,
  });
  await desk.task(bay.admin);
  expect(await afterFirstAttempt(name)).toMatchObject(outcome);
});

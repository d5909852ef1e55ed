import { expect, onTestFinished, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { newMember, OIDC } from "@/e2e/support/members";
import { startDevice } from "@/e2e/support/receivers";
import { addDevice, sendTestToDevice } from ".";

const bay = openInProcess({ worker: false });

test("under sign-in a member's device reaches only an allowed address, and never tells them its status", async () => {
  const [member, device] = [await newMember("viewer"), await startDevice()];
  onTestFinished(device.close);
  const { id } = await addDevice(member, { name: "Phone", subscription: device.subscription });
  // This also sets up the guard on outbound requests while it allows loopback, as it always does a public address.
  expect(await sendTestToDevice(member, id)).toEqual({ delivered: true, error: null });

  bay.config.oidc = OIDC;
  expect((await sendTestToDevice(member, id)).error).toContain("no browser maker's push service");
  expect(device.got).toHaveLength(1);

  bay.config.allowedOrigins.push(device.origin);
  expect(await sendTestToDevice(member, id)).toEqual({ delivered: true, error: null });
  for (device.status of [401, 503])
    expect(await sendTestToDevice(member, id)).toEqual({
      delivered: false,
      error: "The push service did not take it.",
    });
});

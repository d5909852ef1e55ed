"use server";

import {
  addDevice,
  newDeviceSchema,
  preferencesInputSchema,
  removeDevice,
  savePreferences,
  type TestResult,
  sendTestToDevice,
  sendTestMail,
} from "@/lib/notifications";
import { comeBack, goAway, goAwaySchema } from "@/lib/ownership";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, serverAction } from "../../_server/action";

export const savePreferencesAction = serverAction(
  async (actor, { watchesUnowned, withTitles, address = null }, form) => {
    const input = {
      email: form.getAll("email"),
      push: form.getAll("push"),
      watchesUnowned: !!watchesUnowned,
      withTitles: !!withTitles,
      ...(form.has("address") && { address }),
    };
    await savePreferences(actor, parseInput(preferencesInputSchema, input));
  },
);

export const setAwayAction = serverAction(async (actor, { back, when, preset = when, timeZone }) => {
  await (back ? comeBack(actor) : goAway(actor, parseInput(goAwaySchema, { until: preset, timeZone })));
});

export const addDeviceAction = serverAction(async (actor, { name, endpoint, p256dh, auth }) => {
  await addDevice(
    actor,
    parseInput(newDeviceSchema, { name, subscription: { endpoint, keys: { p256dh, auth } } }),
  );
});

export const removeDeviceAction = serverAction(byId(removeDevice));

export const tryDeviceAction = actionWithResult<TestResult>(byId(sendTestToDevice));

export const tryMailAction = actionWithResult<TestResult>(sendTestMail);

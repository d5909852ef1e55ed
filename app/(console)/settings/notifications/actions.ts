"use server";

import type { Action } from "@/app/_ui/use-action";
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
import { carryOut, perform } from "../../_server/perform";

export const savePreferencesAction: Action = async (_, form) =>
  carryOut(form, async (actor, { watchesUnowned, withTitles, address = null }) => {
    const input = {
      email: form.getAll("email"),
      push: form.getAll("push"),
      watchesUnowned: !!watchesUnowned,
      withTitles: !!withTitles,
      ...(form.has("address") && { address }),
    };
    await savePreferences(actor, parseInput(preferencesInputSchema, input));
  });

export const setAwayAction: Action = async (_, form) =>
  carryOut(form, async (actor, { back, when, preset = when, timeZone }) => {
    await (back ? comeBack(actor) : goAway(actor, parseInput(goAwaySchema, { until: preset, timeZone })));
  });

export const addDeviceAction: Action = async (_, form) =>
  carryOut(form, async (actor, { name, endpoint, p256dh, auth }) => {
    await addDevice(
      actor,
      parseInput(newDeviceSchema, { name, subscription: { endpoint, keys: { p256dh, auth } } }),
    );
  });

export const removeDeviceAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => removeDevice(actor, id));

export const tryDeviceAction: Action<TestResult> = async (_, form) =>
  perform(form, (actor, { id = "" }) => sendTestToDevice(actor, id));

export const tryMailAction: Action<TestResult> = async (_, form) => perform(form, sendTestMail);

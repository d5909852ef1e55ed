import { z } from "zod";
import {
  addDevice,
  countUnread,
  deviceSchema,
  getPreferences,
  listDevices,
  listNotifications,
  markRead,
  markSchema,
  newDeviceSchema,
  notificationFilterSchema,
  notificationSchema,
  preferencesInputSchema,
  preferencesSchema,
  pushPublicKey,
  removeDevice,
  savePreferences,
  trialResultSchema,
  tryDevice,
  tryMail,
} from "@/lib/notifications";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const notificationOperations = [
  operation(
    {
      id: "listNotifications",
      method: "GET",
      path: "/notifications",
      summary: "List the caller's notifications, newest first",
      query: notificationFilterSchema,
      answer: pageSchema(notificationSchema),
    },
    ({ actor, query }) => listNotifications(actor, query),
  ),
  operation(
    {
      id: "countUnread",
      method: "GET",
      path: "/notifications/unread",
      summary: "Count those that are unread, up to 1000",
      answer: z.object({ count: z.int() }),
    },
    async ({ actor }) => ({ count: await countUnread(actor) }),
  ),
  operation(
    {
      id: "markRead",
      method: "POST",
      path: "/notifications/read",
      summary: "Mark notifications as read or unread; by default all",
      body: markSchema,
      answer: z.object({ count: z.int() }),
    },
    async ({ actor, body }) => ({ count: await markRead(actor, body) }),
  ),
  operation(
    {
      id: "getPreferences",
      method: "GET",
      path: "/me/preferences",
      summary: "Get what the caller is sent by mail and push",
      answer: preferencesSchema,
    },
    ({ actor }) => getPreferences(actor),
  ),
  operation(
    {
      id: "savePreferences",
      method: "PATCH",
      path: "/me/preferences",
      summary: "Change that",
      body: preferencesInputSchema,
      answer: preferencesSchema,
    },
    ({ actor, body }) => savePreferences(actor, body),
  ),
  operation(
    {
      id: "tryMail",
      method: "POST",
      path: "/me/preferences/test",
      summary: "Send the caller a test mail",
      answer: trialResultSchema,
    },
    ({ actor }) => tryMail(actor),
  ),
  operation(
    {
      id: "getPushKey",
      method: "GET",
      path: "/me/devices/key",
      summary: "Get the VAPID key that a browser subscribes with",
      answer: z.object({ publicKey: z.string() }),
    },
    async () => ({ publicKey: await pushPublicKey() }),
  ),
  operation(
    {
      id: "listDevices",
      method: "GET",
      path: "/me/devices",
      summary: "List the caller's devices for Web Push",
      query: pageQuerySchema,
      answer: pageSchema(deviceSchema),
    },
    ({ actor, query }) => listDevices(actor, query),
  ),
  operation(
    {
      id: "addDevice",
      method: "POST",
      path: "/me/devices",
      summary: "Add a device; not for tokens",
      body: newDeviceSchema,
      statuses: [201],
      answer: deviceSchema,
    },
    ({ actor, body }) => addDevice(actor, body),
  ),
  operation(
    {
      id: "removeDevice",
      method: "DELETE",
      path: "/me/devices/{id}",
      summary: "Remove a device",
      answer: z.object({}),
    },
    ({ actor, param }) => removeDevice(actor, param("id")).then(() => ({})),
  ),
  operation(
    {
      id: "tryDevice",
      method: "POST",
      path: "/me/devices/{id}/test",
      summary: "Send a device a test notification",
      answer: trialResultSchema,
    },
    ({ actor, param }) => tryDevice(actor, param("id")),
  ),
];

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
  testResultSchema,
  sendTestToDevice,
  sendTestMail,
} from "@/lib/notifications";
import { pageSchema } from "@/lib/platform/paging";
import { countSchema } from "./channels";
import { operation, pagedList } from "./operation";

export const notificationOperations = [
  operation("listNotifications", "GET /notifications", {
    summary: "List the caller's notifications, newest first",
    query: notificationFilterSchema,
    answer: pageSchema(notificationSchema),
    handle: ({ actor, query }) => listNotifications(actor, query),
  }),
  operation("countUnread", "GET /notifications/unread", {
    summary: "Count the caller's unread notifications, up to 1000",
    answer: countSchema,
    handle: async ({ actor }) => ({ count: await countUnread(actor) }),
  }),
  operation("markRead", "POST /notifications/read", {
    summary: "Mark notifications as read or unread; by default all",
    body: markSchema,
    answer: countSchema,
    handle: async ({ actor, body }) => ({ count: await markRead(actor, body) }),
  }),
  operation("getPreferences", "GET /me/preferences", {
    summary: "Get which notifications the caller receives by email and push",
    answer: preferencesSchema,
    handle: ({ actor }) => getPreferences(actor),
  }),
  operation("savePreferences", "PATCH /me/preferences", {
    summary: "Change which notifications the caller receives by email and push",
    body: preferencesInputSchema,
    answer: preferencesSchema,
    handle: ({ actor, body }) => savePreferences(actor, body),
  }),
  operation("tryMail", "POST /me/preferences/test", {
    summary: "Send the caller a test email",
    answer: testResultSchema,
    handle: ({ actor }) => sendTestMail(actor),
  }),
  operation("getPushKey", "GET /me/devices/key", {
    summary: "Get the VAPID key that a browser subscribes with",
    answer: z.object({ publicKey: z.string() }),
    handle: async () => ({ publicKey: await pushPublicKey() }),
  }),
  operation("listDevices", "GET /me/devices", {
    summary: "List the caller's devices for Web Push",
    ...pagedList(deviceSchema),
    handle: ({ actor, query }) => listDevices(actor, query),
  }),
  operation("addDevice", "POST /me/devices", {
    summary: "Add a device for push notifications; a token cannot do this",
    body: newDeviceSchema,
    statuses: [201],
    answer: deviceSchema,
    handle: ({ actor, body }) => addDevice(actor, body),
  }),
  operation("removeDevice", "DELETE /me/devices/{id}", {
    summary: "Remove a device",
    handle: ({ actor, param }) => removeDevice(actor, param("id")),
  }),
  operation("tryDevice", "POST /me/devices/{id}/test", {
    summary: "Send a device a test notification",
    answer: testResultSchema,
    handle: ({ actor, param }) => sendTestToDevice(actor, param("id")),
  }),
];

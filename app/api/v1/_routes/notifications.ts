import { z } from "zod";
import * as notifications from "@/lib/notifications";
import { pageSchema } from "@/lib/platform/paging";
import { countSchema } from "./channels";
import { operation, pagedList } from "./operation";

export const notificationOperations = [
  operation("listNotifications", "GET /notifications", {
    summary: "List the caller's notifications, newest first",
    query: notifications.notificationFilterSchema,
    answer: pageSchema(notifications.notificationSchema),
    handle: ({ actor, query }) => notifications.listNotifications(actor, query),
  }),
  operation("countUnread", "GET /notifications/unread", {
    summary: "Count the caller's unread notifications, up to 1000",
    answer: countSchema,
    handle: async ({ actor }) => ({ count: await notifications.countUnread(actor) }),
  }),
  operation("markRead", "POST /notifications/read", {
    summary: "Mark notifications as read or unread; by default all",
    body: notifications.markSchema,
    answer: countSchema,
    handle: async ({ actor, body }) => ({ count: await notifications.markRead(actor, body) }),
  }),
  operation("getPreferences", "GET /me/preferences", {
    summary: "Get which notifications the caller receives by email and push",
    answer: notifications.preferencesSchema,
    handle: ({ actor }) => notifications.getPreferences(actor),
  }),
  operation("savePreferences", "PATCH /me/preferences", {
    summary: "Change which notifications the caller receives by email and push",
    body: notifications.preferencesInputSchema,
    answer: notifications.preferencesSchema,
    handle: ({ actor, body }) => notifications.savePreferences(actor, body),
  }),
  operation("tryMail", "POST /me/preferences/test", {
    summary: "Send the caller a test email",
    answer: notifications.testResultSchema,
    handle: ({ actor }) => notifications.sendTestMail(actor),
  }),
  operation("getPushKey", "GET /me/devices/key", {
    summary: "Get the VAPID key that a browser subscribes with",
    answer: z.object({ publicKey: z.string() }),
    handle: async () => ({ publicKey: await notifications.pushPublicKey() }),
  }),
  operation("listDevices", "GET /me/devices", {
    summary: "List the caller's devices for Web Push",
    ...pagedList(notifications.deviceSchema),
    handle: ({ actor, query }) => notifications.listDevices(actor, query),
  }),
  operation("addDevice", "POST /me/devices", {
    summary: "Add a device for push notifications; a token cannot do this",
    body: notifications.newDeviceSchema,
    statuses: [201],
    answer: notifications.deviceSchema,
    handle: ({ actor, body }) => notifications.addDevice(actor, body),
  }),
  operation("removeDevice", "DELETE /me/devices/{id}", {
    summary: "Remove a device",
    handle: ({ actor, param }) => notifications.removeDevice(actor, param("id")),
  }),
  operation("tryDevice", "POST /me/devices/{id}/test", {
    summary: "Send a device a test notification",
    answer: notifications.testResultSchema,
    handle: ({ actor, param }) => notifications.sendTestToDevice(actor, param("id")),
  }),
];

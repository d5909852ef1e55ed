import { z } from "zod";
import {
  changeChannel,
  channelChangesSchema,
  channelSchema,
  createChannel,
  deleteChannel,
  deliverySchema,
  dismissDeliveries,
  getChannel,
  listChannels,
  listDeliveries,
  newChannelSchema,
  retryDeliveries,
  trialResultSchema,
  tryChannel,
} from "@/lib/notifications";
import { pageQuerySchema, pageSchema } from "@/lib/platform/paging";
import { operation } from "./operation";

export const channelOperations = [
  operation(
    {
      id: "listChannels",
      method: "GET",
      path: "/channels",
      summary: "List outgoing webhooks and Slack channels, by name",
      query: pageQuerySchema,
      answer: pageSchema(channelSchema),
    },
    ({ actor, query }) => listChannels(actor, query),
  ),
  operation(
    {
      id: "createChannel",
      method: "POST",
      path: "/channels",
      summary: "Create a channel; a webhook's signing secret is given only here",
      body: newChannelSchema,
      idempotent: true,
      statuses: [201],
      answer: channelSchema.extend({ secret: z.string().nullable() }),
    },
    ({ actor, body, key }) => createChannel(actor, body, key),
  ),
  operation(
    {
      id: "getChannel",
      method: "GET",
      path: "/channels/{id}",
      summary: "Get a channel",
      answer: channelSchema,
    },
    ({ actor, param }) => getChannel(actor, param("id")),
  ),
  operation(
    {
      id: "changeChannel",
      method: "PATCH",
      path: "/channels/{id}",
      summary: "Change or pause a channel",
      body: channelChangesSchema,
      answer: channelSchema,
    },
    ({ actor, param, body }) => changeChannel(actor, param("id"), body),
  ),
  operation(
    {
      id: "deleteChannel",
      method: "DELETE",
      path: "/channels/{id}",
      summary: "Delete a channel",
      answer: z.object({}),
    },
    ({ actor, param }) => deleteChannel(actor, param("id")).then(() => ({})),
  ),
  operation(
    {
      id: "tryChannel",
      method: "POST",
      path: "/channels/{id}/test",
      summary: "Send a channel a test notification",
      answer: trialResultSchema,
    },
    ({ actor, param }) => tryChannel(actor, param("id")),
  ),
  operation(
    {
      id: "listDeliveries",
      method: "GET",
      path: "/deliveries",
      summary:
        "List deliveries that have failed or are being retried: the caller's own, or for an administrator all",
      query: pageQuerySchema,
      answer: pageSchema(deliverySchema),
    },
    ({ actor, query }) => listDeliveries(actor, query),
  ),
  operation(
    {
      id: "retryFailedDeliveries",
      method: "POST",
      path: "/deliveries/retry",
      summary: "Try all that have failed again",
      answer: z.object({ count: z.int() }),
    },
    async ({ actor }) => ({ count: await retryDeliveries(actor) }),
  ),
  operation(
    {
      id: "dismissFailedDeliveries",
      method: "POST",
      path: "/deliveries/dismiss",
      summary: "Give up all that have failed",
      answer: z.object({ count: z.int() }),
    },
    async ({ actor }) => ({ count: await dismissDeliveries(actor) }),
  ),
  operation(
    {
      id: "retryDelivery",
      method: "POST",
      path: "/deliveries/{id}/retry",
      summary: "Try a delivery again now",
      answer: z.object({ count: z.int() }),
    },
    async ({ actor, param }) => ({ count: await retryDeliveries(actor, param("id")) }),
  ),
  operation(
    {
      id: "dismissDelivery",
      method: "POST",
      path: "/deliveries/{id}/dismiss",
      summary: "Give a delivery up",
      answer: z.object({ count: z.int() }),
    },
    async ({ actor, param }) => ({ count: await dismissDeliveries(actor, param("id")) }),
  ),
];

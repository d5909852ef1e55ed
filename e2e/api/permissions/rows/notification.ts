import { randomUUID } from "node:crypto";
import { ADMINS, ITS_OWNER, MEMBERS, OUR_ADMIN, OUR_ADMIN_PAGE } from "../answers";
import { TITLE } from "../world";
import { operators } from "./targets";

const newChannel = (_, { receiver }) => ({
  name: randomUUID(),
  format: "webhook",
  url: receiver.url,
  topics: ["mentions"],
});
const channel = async (world) => ({ id: (await world.ask("POST", "/channels", newChannel(null, world))).id });
const failedDelivery = (world) => world.failedDelivery();
const newDevice = (_, { receiver }) => ({ name: "Phone", subscription: receiver.subscription });

export const NOTIFICATION_ROWS = [
  { route: "listNotifications", path: "/notifications", gives: MEMBERS, shows: TITLE },
  ...[
    "countUnread",
    "getPreferences",
    "getPushKey",
    "listDevices",
    "listDeliveries",
    "dismissFailedDeliveries",
    "retryFailedDeliveries",
  ].map((route) => ({ route, gives: MEMBERS })),
  { route: "markRead", action: "markReadAction", gives: MEMBERS, body: {} },
  { route: "savePreferences", action: "savePreferencesAction", gives: MEMBERS, body: { push: [] } },
  { route: "tryMail", action: "tryMailAction", gives: MEMBERS },
  {
    route: "addDevice",
    action: "addDeviceAction",
    gives: MEMBERS,
    body: newDevice,
    form: (_, { receiver: { subscription } }) => ({
      name: "Phone",
      endpoint: subscription.endpoint,
      ...subscription.keys,
    }),
  },
  ...["tryDevice", "removeDevice"].map((route) => ({
    route,
    action: `${route}Action`,
    gives: ITS_OWNER,
    on: operators("/me/devices", newDevice),
  })),
  { route: "listChannels", gives: ADMINS },
  { route: "createChannel", action: "createChannelAction", gives: ADMINS, body: newChannel },
  { route: "getChannel", gives: OUR_ADMIN, on: channel },
  { path: "/settings/channels/[id]", gives: OUR_ADMIN_PAGE, on: channel },
  {
    route: "changeChannel",
    action: "changeChannelAction",
    gives: OUR_ADMIN,
    on: channel,
    body: () => ({ name: randomUUID(), topics: ["mentions"] }),
  },
  ...["tryChannel", "deleteChannel"].map((route) => ({
    route,
    action: `${route}Action`,
    gives: OUR_ADMIN,
    on: channel,
  })),
  { path: "/settings/deliveries", gives: MEMBERS },
  ...["retry", "dismiss"].map((way) => ({
    route: `${way}Delivery`,
    action: "settleDeliveryAction",
    gives: "401 404 404 404 404 ok  404",
    on: failedDelivery,
    form: { way },
  })),
];

export { changeChannel, createChannel, deleteChannel, getChannel, listChannels } from "./channels";
export { countFailedDeliveries, dismissDeliveries, listDeliveries, retryDeliveries } from "./deliveries";
export { addDevice, listDevices, removeDevice } from "./devices";
export { pushPublicKey } from "./media/push";
export { getPreferences, savePreferences } from "./preferences";
export { countUnread, listNotifications, markRead } from "./queries";
export * from "./schemas";
export { type Topic, TOPICS, USUAL_TOPICS } from "./topics";
export { tryChannel, tryDevice, tryMail } from "./trials";

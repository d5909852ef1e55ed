import type { Handler } from "@/lib/platform/outbox";
import { RAISE } from "@/lib/tasks";
import { deliverBy } from "./deliver";
import { fanOut } from "./fan-out";
import { MEDIA } from "./schemas";

export const notificationHandlers: Record<string, Handler<never>> = {
  [RAISE]: fanOut,
  ...Object.fromEntries(MEDIA.map((medium) => [`notification.${medium}`, deliverBy(medium)])),
};

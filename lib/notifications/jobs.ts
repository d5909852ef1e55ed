import { MEMBER_ACCESS_ENDED } from "@/lib/access";
import type { Handler } from "@/lib/platform/outbox";
import { RAISE } from "@/lib/tasks";
import { deliverBy } from "./deliver";
import { fanOut } from "./fan-out";
import { forgetDestinations } from "./forget-destinations";
import { MEDIA } from "./schemas";

export const notificationHandlers: Record<string, Handler<never>> = {
  [RAISE]: fanOut,
  [MEMBER_ACCESS_ENDED]: forgetDestinations,
  ...Object.fromEntries(MEDIA.map((medium) => [`notification.${medium}`, deliverBy(medium)])),
};

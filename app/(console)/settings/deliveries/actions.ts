"use server";

import { dismissDeliveries, retryDeliveries } from "@/lib/notifications";
import { serverAction } from "../../_server/action";

/** With no `id`, all that have failed. */
export const settleDeliveryAction = serverAction(async (actor, { id, way }) =>
  (way === "dismiss" ? dismissDeliveries : retryDeliveries)(actor, id),
);

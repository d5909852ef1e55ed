"use server";

import type { Action } from "@/app/_ui/use-action";
import { dismissDeliveries, retryDeliveries } from "@/lib/notifications";
import { carryOut } from "../../_server/perform";

/** With no `id`, all that have failed. */
export const settleDeliveryAction: Action = async (_, form) =>
  carryOut(form, (actor, { id, way }) =>
    (way === "dismiss" ? dismissDeliveries : retryDeliveries)(actor, id),
  );

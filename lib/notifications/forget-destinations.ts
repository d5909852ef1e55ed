import { transaction } from "@/lib/platform/db";
import type { Next } from "@/lib/platform/leases";
import { consume, type Handler } from "@/lib/platform/outbox";
import { NotificationPreference, PushDevice } from "./entities";

/** They may be those of whoever stole the account, and must not hear of tasks again when its owner returns. */
export const forgetDestinations: Handler = ({ subjectId: membershipId }, job) =>
  transaction(async (tx): Promise<Next> => {
    await tx.em.nativeDelete(PushDevice, { membershipId });
    await tx.em.nativeUpdate(NotificationPreference, membershipId, { email: null });
    await consume(tx, job);
    return "done";
  });

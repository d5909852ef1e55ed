import { requireScope } from "@/lib/access";
import type { MemberActor } from "@/lib/platform/actor";
import { transaction } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { markChanged } from "@/lib/platform/freshness";
import { readFutureMoment } from "@/lib/platform/typed-time";
import { Snooze } from "./entities";
import { WAKE_LEAD_MS } from "./items.sql";
import { readItem } from "./queries";
import type { SnoozeInput, SnoozeView } from "./schemas";

/** Takes an item out of the actor's own "needs you" for a while. Everyone else still sees it. */
export function snooze(actor: MemberActor, taskId: string, input: SnoozeInput): Promise<SnoozeView> {
  const { organizationId, membershipId } = actor;
  return transaction(async (tx) => {
    const { reason, deadline } = await readItem(tx, actor, taskId);
    requireScope(actor, "operate");
    if (!reason) throw new TaskbayError("nothing_waits", "This task is not waiting for you.");
    const asked = readFutureMoment(input.until, input.timeZone, tx.now, "start");
    const until = new Date(
      Math.min(asked.getTime(), deadline ? Date.parse(deadline) - WAKE_LEAD_MS : Infinity),
    );
    if (until <= tx.now)
      throw new TaskbayError(
        "deadline_near",
        `It cannot be snoozed, because its deadline has passed or is less than ${WAKE_LEAD_MS / 60_000} minutes away.`,
      );
    await tx.em.upsert(Snooze, { organizationId, membershipId, taskId, until, snoozedAt: tx.now });
    markChanged(tx, organizationId);
    return { until: until.toISOString(), shortened: until < asked };
  });
}

export function unsnooze(actor: MemberActor, taskId: string): Promise<void> {
  return transaction(async (tx) => {
    await readItem(tx, actor, taskId);
    requireScope(actor, "operate");
    await tx.em.nativeDelete(Snooze, { membershipId: actor.membershipId, taskId });
    markChanged(tx, actor.organizationId);
  });
}

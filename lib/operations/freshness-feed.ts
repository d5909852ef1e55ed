import type { MemberActor } from "@/lib/platform/actor";
import { db, sql } from "@/lib/platform/db";
import { createFreshnessSubscription, watchOrganization } from "@/lib/platform/freshness";
import { sha256 } from "@/lib/platform/ids";
import { readableTask } from "@/lib/tasks";

const watchTask = createFreshnessSubscription("tasks", (ids) =>
  db().query(sql`select id, version::text as token from tasks where id = any(${ids}::uuid[])`),
);

/** The organization's token changes with these too. This one lets a notified member's pages refresh ahead of the others. */
const watchNotifications = createFreshnessSubscription("notifications", (ids) =>
  db().query(sql`
    select member.id, coalesce((
      select notification_id from notification_recipients
      where membership_id = member.id order by notification_id desc limit 1), member.id) as token
    from unnest(${ids}::uuid[]) member (id)`),
);

export type ChangeKind = "organization" | "notification" | "task";

/** Starts telling `onToken`, and returns the way to stop. */
export type FreshnessFeed = (onToken: (token: string, cause: ChangeKind) => void) => () => void;

/** Opaque tokens that change with anything the organization lists and, given a task, with every chunk of its output. */
export async function freshnessFeedFor(actor: MemberActor, taskId?: string): Promise<FreshnessFeed> {
  const task = taskId === undefined ? null : await readableTask(db(), actor, taskId);
  const sources = [
    { cause: "organization", watch: watchOrganization, id: actor.organizationId },
    { cause: "notification", watch: watchNotifications, id: actor.membershipId },
    ...(task ? [{ cause: "task", watch: watchTask, id: task.id } as const] : []),
  ] as const;
  return (onToken) => {
    const tokens = sources.map(() => "");
    const stops = sources.map(({ cause, watch, id }, at) =>
      watch(id, (token) => {
        tokens[at] = token;
        if (tokens.every(Boolean)) onToken(sha256(tokens.join()).slice(0, 24), cause);
      }),
    );
    return () => stops.forEach((stop) => stop());
  };
}

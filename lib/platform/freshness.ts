import { coalesce } from "./coalesce";
import { type Db, db, sql, type Tx } from "./db";
import { onSignal, signal } from "./signals";
import { singleton } from "./singleton";

const TOPIC = "freshness";
const SPACING_MS = 50;
const POLL_MS = 2000;

const publisher = singleton("freshness:publisher", () => {
  const changed = new Set<string>();
  const flush = coalesce("publishing freshness", SPACING_MS, async () => {
    const organizationIds = [...changed].sort();
    changed.clear();
    if (organizationIds.length > 0) {
      await db().query(sql`
        insert into organization_freshness (organization_id, token)
        select id, gen_random_uuid() from unnest(${organizationIds}::uuid[]) id
        on conflict (organization_id) do update set token = excluded.token`);
    }
    signal(TOPIC);
  });
  return { changed, flush };
});

/** Refreshes every open page of the organization. The token's row is hot, so it changes after the commit. */
export function markChanged(tx: Db, organizationId: string): void {
  tx.afterCommit(() => {
    publisher.changed.add(organizationId);
    publisher.flush.request();
  });
}

/** Makes watchers look again without changing any organization's token, for changes that only one page shows. */
export function markDetailChanged(tx: Tx): void {
  tx.afterCommit(publisher.flush.request);
}

export function waitUntilFreshnessPublished(): Promise<void> {
  return publisher.flush.settled();
}

/** Reads the present token of each of some IDs, in one query. */
export type TokenReader = (ids: string[]) => Promise<{ id: string; token: string }[]>;
export type SubscribeToToken = (id: string, onToken: (token: string) => void) => () => void;

interface TokenSource {
  read: TokenReader;
  listeners: Set<{ id: string; onToken: (token: string) => void; heard?: string }>;
}

/** One for the process, however many tabs are open. It reads all tokens first, and then tells all listeners together. */
const watcher = singleton("freshness:watcher", () => {
  const subjects = new Map<string, TokenSource>();
  const look = coalesce("watching freshness", SPACING_MS, async () => {
    const watched = [...subjects.values()].filter(({ listeners }) => listeners.size > 0);
    const found = await Promise.all(
      watched.map(async ({ read, listeners }) => {
        const rows = await read([...new Set([...listeners].map(({ id }) => id))]);
        return { listeners, tokens: new Map(rows.map(({ id, token }) => [id, token])) };
      }),
    );
    for (const { listeners, tokens } of found) {
      for (const listener of listeners) {
        const token = tokens.get(listener.id);
        if (token !== undefined && token !== listener.heard) listener.onToken((listener.heard = token));
      }
    }
  });
  onSignal(TOPIC, look.request);
  setInterval(look.request, POLL_MS).unref();
  return { subjects, look };
});

/** A listener hears the token at once and on change. */
export function createFreshnessSubscription(name: string, read: TokenReader): SubscribeToToken {
  const subject = watcher.subjects.get(name) ?? { read, listeners: new Set() };
  watcher.subjects.set(name, subject);
  return (id, onToken) => {
    const listener = { id, onToken };
    subject.listeners.add(listener);
    watcher.look.request();
    return () => void subject.listeners.delete(listener);
  };
}

export const watchOrganization = createFreshnessSubscription("organizations", (ids) =>
  db().query(sql`
    select id, coalesce(token, id) as token
    from unnest(${ids}::uuid[]) id left join organization_freshness on organization_id = id`),
);

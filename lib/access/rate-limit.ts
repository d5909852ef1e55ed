import ipaddr from "ipaddr.js";
import { db, only, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { runtime } from "@/lib/platform/runtime";
import { encryptSecret, decryptSecret } from "@/lib/platform/vault";
import { readCookie, type RequestHeaders } from "./cookies";
import { findPerson } from "./identify";
import { noteTokenUse } from "./tokens";

const BROWSER = { purpose: "browser" };

export interface IncomingRequest {
  method: string;
  headers: RequestHeaders;
  /** The other end of the connection. */
  address: string;
}

/**
 * Counts a request against its caller's own allowance, and returns how many seconds they must wait, if any.
 * Only what a caller has proved goes into a key, so nobody can spend another's allowance, and an address
 * counts only for those who have proved nothing.
 */
export async function countRequest({ method, headers, address }: IncomingRequest): Promise<number | null> {
  const { rateLimits, proxyHops } = runtime().config;
  const person = await findPerson(headers);
  const kind = !person ? "anonymous" : ["GET", "HEAD"].includes(method) ? "reads" : "writes";
  const caller =
    person?.token?.id ??
    person?.userId ??
    (await returningUser(headers)) ??
    networkOf(address, headers.get("x-forwarded-for"), proxyHops);

  const { count, seconds } = await countIn(`${kind}:${caller}`);
  if (count === 1 && person?.token) await noteTokenUse(person.token.id);
  return count > rateLimits[kind] ? seconds : null;
}

/** For an action that needs a tighter limit than requests do. Not inside a transaction. */
export async function throttle(key: string, perMinute: number): Promise<void> {
  const { count, seconds } = await countIn(key);
  if (count > perMinute)
    throw new TaskbayError("rate_limited", `Too many attempts. Try again in ${seconds} s.`);
}

async function countIn(key: string): Promise<{ count: number; seconds: number }> {
  const rows = await db().query(sql<{ count: number; seconds: number }>`
    insert into security_rate_buckets as bucket (key, count, expires_at) values (${key}, 1, now() + interval '60 seconds')
    on conflict (key) do update set
      count = case when bucket.expires_at > now() then bucket.count + 1 else 1 end,
      expires_at = case when bucket.expires_at > now() then bucket.expires_at else excluded.expires_at end
    returning count, least(60, ceil(extract(epoch from expires_at - now())))::int as seconds`);
  return only(rows);
}

/** What to leave in a browser that has signed in, so that others at its address cannot keep it from doing so again. */
export async function returningBrowserCookie(userId: string): Promise<string> {
  return (await encryptSecret(userId, BROWSER)).ciphertext;
}

async function returningUser(headers: RequestHeaders): Promise<string | null> {
  const mark = readCookie(headers, "browser");
  return mark ? decryptSecret<string>(mark, BROWSER).catch(() => null) : null;
}

/** The caller's address as the outermost of our proxies saw it. What stands before that, the caller wrote. */
export function networkOf(peer: string, forwardedFor: string | null, hops: number): string {
  const chain = [...(forwardedFor?.split(",") ?? []), peer];
  // Some proxies add the port.
  const seen = (chain.at(-1 - hops) ?? peer).trim().replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, "$1$3");
  if (!ipaddr.isValid(seen)) return peer;
  const parsed = ipaddr.process(seen);
  // One subscriber has a whole /64.
  return parsed.kind() === "ipv6" ? parsed.toNormalizedString().split(":", 4).join(":") : parsed.toString();
}

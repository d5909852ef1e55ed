import { z } from "zod";

/**
 * A "wall time" is what a clock in some time zone shows, counted in milliseconds as if it showed UTC.
 * Every day of wall time is 24 hours long, so calendar arithmetic is done on it.
 */

export const DAY_MS = 86_400_000;

export const timeZoneSchema = z
  .string()
  .trim()
  .refine((zone) => {
    try {
      return Boolean(new Intl.DateTimeFormat("en", { timeZone: zone }));
    } catch {
      return false;
    }
  }, "must be a time zone such as Europe/Berlin");

/** The wall time of the midnight at which the day of `instant` began in `zone`. */
export function wallDay(instant: Date, zone: string): number {
  return Math.floor((instant.getTime() + offsetAt(instant.getTime(), zone)) / DAY_MS) * DAY_MS;
}

export function instantOf(wallTime: number, zone: string): Date {
  return new Date(wallTime - offsetAt(wallTime - offsetAt(wallTime, zone), zone));
}

/** When each of the last days began in `zone`, oldest first and today last. */
export function lastDays(count: number, zone: string, now: Date): { date: string; start: Date }[] {
  const today = wallDay(now, zone);
  return Array.from({ length: count }, (_, at) => {
    const day = today - (count - 1 - at) * DAY_MS;
    return { date: new Date(day).toISOString().slice(0, 10), start: instantOf(day, zone) };
  });
}

function offsetAt(time: number, timeZone: string): number {
  return readOffset(
    new Date(time).toLocaleString("en", { timeZone, timeZoneName: "longOffset" }).split("GMT")[1],
  );
}

/** The milliseconds in an offset such as `-05:00`. */
export function readOffset(text = ""): number {
  const [, sign, hours = 0, minutes = 0] = /(-?)(\d\d):?(\d\d)/.exec(text) ?? [];
  return (sign ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

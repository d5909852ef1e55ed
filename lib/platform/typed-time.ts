import { z } from "zod";
import { TaskbayError } from "./errors";

export const DAY_MS = 86_400_000;
const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /;
const DAYS = [
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<year>\d{4})[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?$/,
  /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})$/,
  /^(?:(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ -])?(?<month>[a-z]{3,})\.?,?[ -](?<year>\d{4})$/,
  /^(?<month>[a-z]{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
];
const EITHER_ORDER = /^(\d\d?)[-/](\d\d?)[-/](\d{4})$/;
// A space may stand for the offset's plus sign, which an address that was not escaped has lost.
const CLOCK =
  /,?[ t](\d\d?):([0-5]\d)(?::([0-5]\d)(\.\d+)?)? ?(am|pm)? ?(z|utc|gmt|(?:utc|gmt)?[+ -]\d\d:?\d\d)?$/;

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

/** From `start`, up to but not including `end`. */
export interface Span {
  start: Date;
  end: Date;
}

/** The whole month, day, minute or second that someone typed. Without an offset it is read in `zone`. */
export function readSpan(
  typed: string,
  zone: string,
  now: Date,
  { quoted = typed, examples = "2026-03-01 or 1 March 2026" } = {},
): Span {
  const text = tidy(typed).replace(WEEKDAY, "");
  const clock = CLOCK.exec(text);
  const date = text.slice(0, clock?.index);
  const days = readDays(date, wallClock(zone, now));
  const wall = days && clock ? withClock(days, clock) : days;
  if (!wall) {
    const problem =
      !days && EITHER_ORDER.test(date) ? "could have the day or the month first" : "is not a date";
    throw new TaskbayError("invalid_request", `"${quoted}" ${problem}. Write it as ${examples}.`);
  }
  const offset = clock?.[6];
  const instant = (time: number): Date =>
    new Date(time - (offset ? readOffset(offset) : offsetAt(time - offsetAt(time, zone), zone)));
  return { start: instant(wall[0]), end: instant(wall[1]) };
}

/** What a wall clock in `zone` shows now, counted as if it showed UTC. */
export function wallClock(zone: string, now: Date): number {
  return now.getTime() + offsetAt(now.getTime(), zone);
}

/** When each of the last days began in `zone`, oldest first and today last. */
export function lastDays(count: number, zone: string, now: Date): { date: string; start: Date }[] {
  const today = wallClock(zone, now);
  return Array.from({ length: count }, (_, at) => {
    const date = new Date(today - (count - 1 - at) * DAY_MS).toISOString().slice(0, 10);
    return { date, start: readSpan(date, zone, now).start };
  });
}

export function tidy(typed: string): string {
  return typed.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
}

/** A start and an end as a wall clock shows them, counted as if it showed UTC. */
type Wall = [number, number];

function readDays(text: string, wallNow: number): Wall | null {
  const nearby = ["yesterday", "today", "tomorrow"].indexOf(text);
  if (nearby >= 0) {
    const start = (Math.floor(wallNow / DAY_MS) + nearby - 1) * DAY_MS;
    return [start, start + DAY_MS];
  }
  const fields = DAYS.map((form) => form.exec(text)?.groups).find(Boolean) ?? onlyPossibleOrder(text);
  if (!fields) return null;
  const { month: named = "", day } = fields;
  const month = /\d/.test(named) ? Number(named) - 1 : MONTHS.findIndex((name) => name.startsWith(named));
  const year = Number(fields.year);
  const start = new Date(Date.UTC(year, month, Number(day ?? 1)));
  if (year < 1970 || year > 9000 || start.getUTCMonth() !== month) return null;
  return [start.getTime(), day ? start.getTime() + DAY_MS : Date.UTC(year, month + 1)];
}

function onlyPossibleOrder(text: string): Record<string, string> | null {
  const [, first = "", second = "", year] = EITHER_ORDER.exec(text) ?? [];
  if (!year) return null;
  if (Number(first) > 12 || Number(first) === Number(second)) return { year, month: second, day: first };
  return Number(second) > 12 ? { year, month: first, day: second } : null;
}

function withClock(
  [day, end]: Wall,
  [, hours, minutes, seconds, fraction, half]: RegExpExecArray,
): Wall | null {
  if (end - day !== DAY_MS || Number(hours) > (half ? 12 : 23)) return null;
  const hour = half ? (Number(hours) % 12) + (half === "pm" ? 12 : 0) : Number(hours);
  const start =
    day +
    ((hour * 60 + Number(minutes)) * 60 + Number(seconds ?? 0)) * 1000 +
    Math.round(Number(fraction ?? 0) * 1000);
  return [start, start + (fraction ? 1 : seconds ? 1000 : 60_000)];
}

function offsetAt(time: number, timeZone: string): number {
  return readOffset(
    new Date(time).toLocaleString("en", { timeZone, timeZoneName: "longOffset" }).split("GMT")[1],
  );
}

function readOffset(text = ""): number {
  const [, sign, hours = 0, minutes = 0] = /(-?)(\d\d):?(\d\d)/.exec(text) ?? [];
  return (sign ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

import { TaskbayError } from "./errors";
import { DAY_MS, readSpan, tidy, wallClock } from "./typed-time";

/** Times that lie ahead, as people write them. */

const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const AMOUNT =
  /(\d{1,5}(?:[.,]\d\d?)?|an?(?= )) ?(s(?:ecs?|econds?)?|m(?:ins?|inutes?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;

/** The milliseconds in `90 min`, `2h` or `1 day 4 hours`. Null for anything else. */
export function readDuration(typed: string): number | null {
  const text = tidy(typed);
  const amounts = [...text.matchAll(AMOUNT)].map(
    ([, number = "", unit = ""]) =>
      (number.startsWith("a") ? 1 : Number(number.replace(",", "."))) * (UNIT_MS[unit.charAt(0)] ?? 0),
  );
  const onlyThose = amounts.length > 0 && /^(?:and|[ ,])*$/.test(text.replace(AMOUNT, ""));
  return onlyThose ? Math.round(amounts.reduce((sum, ms) => sum + ms)) : null;
}

/**
 * One moment: a date, a time from now, or the next `17:00` or `Friday`. Of a whole day it is the first or
 * the last minute, as `ofDay` says.
 */
export function readMoment(typed: string, zone: string, now: Date, ofDay: "start" | "end"): Date {
  const text = tidy(typed)
    .replace(/(^| )at /, "$1")
    .replace(/(^| )(\d\d?) ?(am|pm)$/, "$1$2:00 $3");
  const ms = readDuration(text.replace(/^in |^\+/, ""));
  if (ms !== null) return new Date(now.getTime() + ms);

  const [, weekday, clock = ""] = /^(?:([a-z]{3,9})\.?,?(?: |$))?(\d\d?:\d\d.*)?$/.exec(text) ?? [];
  const recurs = weekday ? WEEKDAYS.some((name) => name.startsWith(weekday)) : clock !== "";
  const today = wallClock(zone, now);
  const readings = recurs
    ? Array.from({ length: 9 }, (_, days) => new Date(today + days * DAY_MS))
        .filter((day) => WEEKDAYS[day.getUTCDay()]?.startsWith(weekday ?? ""))
        .map((day) => `${day.toISOString().slice(0, 10)} ${clock}`)
    : [text];
  for (const reading of readings) {
    const { start, end } = readSpan(reading, zone, now, typed);
    const length = end.getTime() - start.getTime();
    if (length > 2 * DAY_MS) break;
    const moment = ofDay === "end" && length > DAY_MS / 2 ? new Date(end.getTime() - 60_000) : start;
    if (!recurs || moment > now) return moment;
  }
  throw new TaskbayError("invalid_request", `"${typed}" is a whole month. Name a day.`);
}

export function readFutureMoment(...reading: Parameters<typeof readMoment>): Date {
  const [typed, , now] = reading;
  const moment = readMoment(...reading);
  if (moment > now) return moment;
  throw new TaskbayError("invalid_request", `"${typed}" has passed. Name a time that is still to come.`);
}

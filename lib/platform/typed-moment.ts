import { TaskbayError } from "./errors";
import { DAY_MS, readSpan, tidy, wallClock } from "./typed-time";

/** Times that lie ahead, as people write them. */

const WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday".split(" ");

const EXAMPLES = "2h, 17:00, Friday 9am or 1 March";
const LONGEST_MS = 36_525 * DAY_MS;
const YEARLESS =
  /^(\d\d?(?:st|nd|rd|th|\.)? [a-z]{3,}|[a-z]{3,}\.? \d\d?(?:st|nd|rd|th)?),?( \d\d?:\d\d.*)?$/;

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const AMOUNT =
  /(\d{1,5}(?:[.,]\d\d?)?|an?(?= )) ?(s(?:ecs?|econds?)?|m(?:ins?|inutes?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z])/g;

/** The milliseconds in `90 min`, `2h` or `1 day 4 hours`. Null for anything else. */
export function readDuration(typed: string): number | null {
  const text = tidy(typed).replace(/(\dh ?\d\d)$/, "$1m");
  const amounts = [...text.matchAll(AMOUNT)].map(
    ([, number = "", unit = ""]) =>
      (number.startsWith("a") ? 1 : Number(number.replace(",", "."))) * (UNIT_MS[unit.charAt(0)] ?? 0),
  );
  const onlyThose = amounts.length > 0 && /^(?:and|[ ,])*$/.test(text.replace(AMOUNT, ""));
  return onlyThose ? Math.round(amounts.reduce((sum, ms) => sum + ms)) : null;
}

/**
 * One moment: a date, a time from now, or the next `17:00`, `Friday` or `5 March`. Of a whole day it is the
 * first or the last minute, as `ofDay` says.
 */
export function readMoment(typed: string, zone: string, now: Date, ofDay: "start" | "end"): Date {
  const refuse = (why: string): TaskbayError => new TaskbayError("invalid_request", `"${typed}" ${why}`);
  const ms = readDuration(tidy(typed).replace(/^in |^\+/, ""));
  if (ms !== null && ms > LONGEST_MS) throw refuse("is more than a hundred years from now.");
  if (ms !== null) return new Date(now.getTime() + ms);

  const text = withPlainClock(tidy(typed));
  if (text === "") throw refuse(`is not a date. Write it as ${EXAMPLES}.`);
  if (/(^| )at \d\d?$/.test(text)) throw refuse("could be morning or evening. Add am or pm.");
  const [, next, named = "", rest = ""] =
    /^(?:(next )|this |on )?(?:([a-z]{3,9})\.?,?(?: |$))?(.*)$/.exec(text) ?? [];
  const weekday = named ? WEEKDAYS.findIndex((name) => name.startsWith(named)) : -1;
  const onWeekday = (time: number): boolean => weekday === -1 || new Date(time).getUTCDay() === weekday;
  const when = weekday === -1 ? text.replace(/^on /, "") : rest;
  const recurring = recurrences(when, wallClock(zone, now), next ? 1 : 0, onWeekday);

  for (const reading of recurring ?? [when]) {
    const { start, end } = readSpan(reading, zone, now, { quoted: typed, examples: EXAMPLES });
    const length = end.getTime() - start.getTime();
    if (length > 2 * DAY_MS) break;
    const moment = ofDay === "end" && length > DAY_MS / 2 ? new Date(end.getTime() - 60_000) : start;
    if (recurring && moment <= now) continue;
    if (!onWeekday(wallClock(zone, moment)))
      throw refuse("names a date that falls on another day of the week.");
    return moment;
  }
  throw refuse("is a whole month. Name a day.");
}

/** With its time of day written as `5:00 pm` or `17:30`, and at the end. */
function withPlainClock(text: string): string {
  return (
    text
      .replace(/\b(noon|midday)\b/, "12:00")
      .replace(/(\d) ?([ap])\.?m\b\.?/, "$1 $2m")
      .replace(/(^| )(\d\d?)(?= [ap]m\b)/, "$1$2:00")
      // Alone, `1.03` could be the first of March.
      .replace(/(^| )(?!^\d\d?\.(?:0[1-9]|1[0-2])$)(\d\d?)\.(\d\d)(?= |$)/, "$1$2:$3")
      .replace(/(^| )at (1[3-9]|2[0-3])$/, "$1$2:00")
      .replace(/(^| )at (?=\d\d?:)/, "$1")
      .replace(/^(\d\d?:\d\d(?: [ap]m)?),? (?![ap]m\b|utc|gmt|[z+-])(.+)$/, "$2 $1")
  );
}

/** The coming dates of what has no day or no year, soonest first. Null for what has both. */
function recurrences(
  when: string,
  today: number,
  fromDay: number,
  onWeekday: (time: number) => boolean,
): string[] | null {
  if (/^(\d\d?:\d\d.*)?$/.test(when)) {
    const days = Array.from({ length: 9 }, (_, at) => today + (fromDay + at) * DAY_MS);
    return days.filter(onWeekday).map((day) => `${new Date(day).toISOString().slice(0, 10)} ${when}`);
  }
  const [, date, clock = ""] = YEARLESS.exec(when) ?? [];
  const year = new Date(today).getUTCFullYear();
  return date ? [year, year + 1].map((each) => `${date} ${each}${clock}`) : null;
}

export function readFutureMoment(...reading: Parameters<typeof readMoment>): Date {
  const [typed, , now] = reading;
  const moment = readMoment(...reading);
  if (moment > now) return moment;
  throw new TaskbayError("invalid_request", `"${typed}" has passed. Name a time that is still to come.`);
}

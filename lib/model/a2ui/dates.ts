/** Dates as a surface shows them: in English, in the reader's time zone. */

const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const BARE_DAY = /^\d{4}-\d\d-\d\d$/;
const TOKEN = /'[^']*'|y+|Y+|M+|d+|E+|h+|H+|m+|s+|a+/g;

const padded = (number: number, width: number): string => String(number).padStart(width, "0");
const abbreviated = (name = "", width: number): string =>
  name.slice(0, width < 4 ? 3 : width === 4 ? undefined : 1);
const year = (date: Date, width: number): string =>
  padded(width === 2 ? date.getFullYear() % 100 : date.getFullYear(), width);

const FIELDS: Record<string, (date: Date, width: number) => string> = {
  y: year,
  Y: year,
  M: (date, width) =>
    width < 3 ? padded(date.getMonth() + 1, width) : abbreviated(MONTHS[date.getMonth()], width),
  d: (date, width) => padded(date.getDate(), width),
  E: (date, width) => abbreviated(DAYS[date.getDay()], width),
  h: (date, width) => padded(date.getHours() % 12 || 12, width),
  H: (date, width) => padded(date.getHours(), width),
  m: (date, width) => padded(date.getMinutes(), width),
  s: (date, width) => padded(date.getSeconds(), width),
  a: (date) => (date.getHours() < 12 ? "AM" : "PM"),
};

function readDate(value: unknown): Date | null {
  if (typeof value === "number") return valid(new Date(value));
  if (typeof value !== "string") return null;
  // Read as it stands, a bare day is midnight in UTC, which in America is the day before.
  if (BARE_DAY.test(value)) return valid(new Date(`${value}T00:00`));
  return valid(new Date(/^\d\d:\d\d/.test(value) ? `1970-01-01T${value}` : value));
}

const valid = (date: Date): Date | null => (Number.isNaN(date.getTime()) ? null : date);

/** By the Unicode TR35 letters that the catalog lists. Empty for what is no date. */
export function formatDate(value: unknown, pattern: string): string {
  const date = readDate(value);
  if (!date) return "";
  return pattern.replace(
    TOKEN,
    (token) => FIELDS[token.charAt(0)]?.(date, token.length) ?? (token.slice(1, -1) || "'"),
  );
}

export type DateKind = "date" | "time" | "datetime-local";

const INPUT_PATTERNS = { date: "yyyy-MM-dd", time: "HH:mm", "datetime-local": "yyyy-MM-dd'T'HH:mm" };

export function toDateInput(iso: string, kind: DateKind): string {
  return formatDate(iso, INPUT_PATTERNS[kind]);
}

/** A day with a time goes out as an instant, because the agent does not know the reader's zone. */
export function fromDateInput(typed: string, kind: DateKind): string {
  return kind === "datetime-local" ? (readDate(typed)?.toISOString() ?? "") : typed;
}

const ZONED = /\d:\d\d(:[\d.]{2,12})?(Z|[+-]\d\d(:?\d\d)?)$/i;
/** No two time zones are further apart. */
const WIDEST_GAP_MS = 26 * 3_600_000;

/** A `max` that names only a day allows all of that day. */
export function toLastDateInput(max: string, kind: DateKind): string {
  return toDateInput(BARE_DAY.test(max) ? `${max}T23:59` : max, kind);
}

/** Why an input does not take the value, or null. Without the reader's zone, only what holds in every zone is said. */
export function dateProblem(
  value: string,
  { kind, min, max }: { kind: DateKind; min: string; max: string },
  knowsZone: boolean,
): string | null {
  const [given, first, last] = [toDateInput(value, kind), toDateInput(min, kind), toLastDateInput(max, kind)];
  if (!value || (!first && !last)) return null;
  if (!given) return kind === "time" ? "Enter a time." : "Enter a date.";

  function isBeyond(bound: string, shown: string, direction: 1 | -1): boolean {
    if (!shown || (direction === 1 ? given <= shown : given >= shown)) return false;
    const zoned = [value, bound].filter((text) => ZONED.test(text)).length;
    if (knowsZone || zoned === 0 || (zoned === 2 && kind === "datetime-local")) return true;
    return kind !== "time" && direction * (Date.parse(given) - Date.parse(shown)) > WIDEST_GAP_MS;
  }

  const [early, late] = [isBeyond(min, first, -1), isBeyond(max, last, 1)];
  // Hours such as 22:00 to 06:00 go through midnight.
  if (kind === "time" && last && first > last)
    return early && late ? `Choose from ${first} to ${last}.` : null;
  if (early) return `Choose ${first.replace("T", " ")} or later.`;
  return late ? `Choose ${last.replace("T", " ")} or earlier.` : null;
}

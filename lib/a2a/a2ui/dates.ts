/** Dates as a surface shows them: in English, in the reader's time zone. */

const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const TOKEN = /'[^']*'|y+|Y+|M+|d+|E+|h+|H+|m+|s+|a+/g;

const padded = (number: number, width: number): string => String(number).padStart(width, "0");
const named = (name = "", width: number): string =>
  name.slice(0, width < 4 ? 3 : width === 4 ? undefined : 1);
const year = (date: Date, width: number): string =>
  padded(width === 2 ? date.getFullYear() % 100 : date.getFullYear(), width);

const FIELDS: Record<string, (date: Date, width: number) => string> = {
  y: year,
  Y: year,
  M: (date, width) =>
    width < 3 ? padded(date.getMonth() + 1, width) : named(MONTHS[date.getMonth()], width),
  d: (date, width) => padded(date.getDate(), width),
  E: (date, width) => named(DAYS[date.getDay()], width),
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
  if (/^\d{4}-\d\d-\d\d$/.test(value)) return valid(new Date(`${value}T00:00`));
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

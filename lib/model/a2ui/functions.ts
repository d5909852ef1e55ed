import { formatDate } from "./dates";
import { SurfaceError } from "./limits";

/** A call's arguments, each worked out when it is asked for. */
export interface Args {
  value(name: string): unknown;
  text(name: string): string;
  number(name: string): number | undefined;
}

const LOCALE = "en-US";
const MAX_DECIMALS = 20;
const PLURALS = new Intl.PluralRules(LOCALE);

/** The Basic Catalog's functions of plain values. The evaluator has those that combine expressions. */
export const FUNCTIONS = new Map<string, (args: Args) => string | boolean>([
  ["required", (args) => isGiven(args.value("value"))],
  ["length", (args) => inRange(lengthOf(args), args)],
  ["numeric", (args) => inRange(args.number("value"), args)],
  ["email", (args) => isEmail(args.text("value"))],
  ["formatNumber", (args) => formatNumber(args, {})],
  ["formatCurrency", (args) => formatNumber(args, { style: "currency", currency: currencyOf(args) })],
  ["formatDate", (args) => formatDate(args.number("value") ?? args.text("value"), args.text("format"))],
  ["pluralize", pluralize],
]);

function isGiven(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : (value ?? "") !== "";
}

function lengthOf(args: Args): number {
  const value = args.value("value");
  return Array.isArray(value) ? value.length : args.text("value").length;
}

function inRange(number: number | undefined, args: Args): boolean {
  return (
    number !== undefined &&
    number >= (args.number("min") ?? -Infinity) &&
    number <= (args.number("max") ?? Infinity)
  );
}

/** In steps, since the usual single pattern takes quadratic time on a row of dots. */
function isEmail(text: string): boolean {
  const [name, host, more] = text.split("@", 3);
  return !!name && !!host && more === undefined && !/\s/.test(text) && host.slice(1, -1).includes(".");
}

function currencyOf(args: Args): string {
  const code = args.text("currency");
  if (!/^[a-z]{3}$/i.test(code)) throw new SurfaceError("Its currency is not a code of three letters.");
  return code;
}

function formatNumber(args: Args, options: Intl.NumberFormatOptions): string {
  const asked = args.number("decimals");
  const decimals = asked && Math.min(Math.max(Math.trunc(asked), 0), MAX_DECIMALS);
  const formatted = args.number("value")?.toLocaleString(LOCALE, {
    ...options,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    useGrouping: args.value("grouping") !== false,
  });
  return formatted ?? "";
}

function pluralize(args: Args): string {
  const count = args.number("value") ?? NaN;
  // English has no category for zero, but an agent that gives words for it wants them used.
  const category = count === 0 ? "zero" : PLURALS.select(count);
  return args.text(args.value(category) === undefined ? "other" : category);
}

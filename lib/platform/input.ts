import { z } from "zod";
import { TaskbayError } from "./errors";
import { storableText } from "./json";

/** A short typed value such as a name or a search: trimmed, and safe to store. */
export function shortText(maxLength = 200): z.ZodString {
  return z
    .string()
    .trim()
    .max(maxLength)
    .refine((text) => storableText(text) === text, "must not contain NUL or broken characters");
}

/** What someone calls a thing: visible, and with single spaces. */
export const nameSchema = shortText(120)
  .refine((text) => /[^\s\p{Cc}\p{Cf}]/u.test(text), "must not be empty")
  .transform((text) => text.normalize().replace(/\s+/g, " "));

export const idSchema = z.string().trim().toLowerCase().check(z.uuid("must be a UUID"));

export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new TaskbayError("invalid_request", problems.join("; "));
}

/** One of some words, in any letter case. */
export function oneOf<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number]> {
  return z.preprocess(asWord, z.enum(words));
}

export function asWord(typed: unknown): unknown {
  return typeof typed === "string" ? typed.trim().toLowerCase() : typed;
}

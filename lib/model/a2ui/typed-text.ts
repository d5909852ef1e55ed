import { readNumber } from "../forms/typed-number";
import { A2UI_LIMITS } from "./limits";
import type { NodeOf } from "./nodes";

/** What a TextField's data holds for what was typed, and why that cannot be sent. A number travels as text too. */
export function readTextField(
  text: string,
  variant: NodeOf<"textField">["variant"],
): { value: string; problem?: string } {
  const most = A2UI_LIMITS.typedLength;
  if (text.length > most)
    return { value: text.slice(0, most), problem: `This must have at most ${most} characters.` };
  if (variant !== "number") return { value: text };
  const number = text.trim();
  // Digits alone stay as they are, however many, and with their leading zeros.
  if (/^\d*$/.test(number)) return { value: number };
  const read = readNumber(number);
  if ("problem" in read) return { value: text, problem: `This ${read.problem}.` };
  return { value: /^-?\d+\.\d+$/.test(number) ? number : String(read.value) };
}

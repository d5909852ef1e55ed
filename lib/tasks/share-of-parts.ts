import type { Part } from "@/lib/model/parts";
import type { Portion } from "./schemas";

const lengthOf = (part: Part): number => Math.max(1, part.text?.length ?? JSON.stringify(part).length);

/** One of `count` shares of about equal length. Only text is cut, and never inside a character. */
export function shareOf(parts: Part[], { number, count }: Portion): Part[] {
  const measured = parts.map((part) => ({ part, length: lengthOf(part) }));
  const total = measured.reduce((sum, { length }) => sum + length, 0);
  let [from, to] = [Math.floor((total * (number - 1)) / count), Math.floor((total * number) / count)];
  return measured.flatMap(({ part, length }) => {
    const share = part.text ? textBetween(part, part.text, from, to) : from <= 0 && to > 0 ? part : [];
    [from, to] = [from - length, to - length];
    return share;
  });
}

function textBetween(part: Part, whole: string, from: number, to: number): Part | [] {
  const boundary = (at: number): number =>
    Math.max(0, /[\uDC00-\uDFFF]/.test(whole.charAt(at)) ? at + 1 : at);
  const text = whole.slice(boundary(from), boundary(to));
  return text ? { ...part, text } : [];
}

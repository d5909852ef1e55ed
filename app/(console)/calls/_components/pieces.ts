import { quotedIfAmbiguous } from "@/app/_ui/exact";
import { isObject } from "@/lib/platform/json";

/** A call's values can run to megabytes, which no page can show at once. These cut them up, and drop nothing unsaid. */

/** The most characters, and the most values, that one page shows. */
export const PAGE = { characters: 20_000, values: 100 };

export interface Piece {
  /** Null for a value that is not one of an object's. */
  name: string | null;
  text: string;
  /** How many characters of the value come before and after `text`. */
  before: number;
  after: number;
}

/** Text is put in quotes wherever it could pass for something else. Indenting a large value would multiply its size. */
function textOf(value: unknown): string {
  if (typeof value === "string") return quotedIfAmbiguous(value);
  const compact = JSON.stringify(value);
  return compact.length > PAGE.characters ? compact : JSON.stringify(value, null, 2);
}

const LONGEST_NAME = 200;

function textsOf(value: unknown): [name: string | null, text: string][] {
  const entries = isObject(value) ? Object.entries(value) : null;
  // A name that is too long for a label is read as part of the JSON.
  if (!entries || entries.some(([name]) => name.length > LONGEST_NAME)) return [[null, textOf(value)]];
  return entries.map(([name, one]) => [name, textOf(one)]);
}

function pieceOf(name: string | null, whole: string, before: number, length: number): Piece {
  // Never between the two halves of one character.
  const splitsPair = (whole.codePointAt(before + length - 1) ?? 0) > 0xffff;
  const text = whole.slice(before, before + length + (splitsPair ? 1 : 0));
  return { name, text, before, after: whole.length - before - text.length };
}

/** All of it if that fits a page. Otherwise the start of each value, so that a long one does not push out the others. */
export function previewOf(value: unknown): { pieces: Piece[]; valuesLeftOut: number } {
  const texts = textsOf(value);
  const shown = texts.slice(0, PAGE.values);
  const fits = shown.reduce((sum, [, text]) => sum + text.length, 0) <= PAGE.characters;
  const share = fits ? PAGE.characters : Math.min(2000, Math.floor(PAGE.characters / shown.length));
  return {
    pieces: shown.map(([name, text]) => pieceOf(name, text, 0, share)),
    valuesLeftOut: texts.length - shown.length,
  };
}

/** All of it, in order. */
export function pagesOf(value: unknown): Piece[][] {
  let page: Piece[] = [];
  let room = PAGE.characters;
  const pages = [page];
  for (const [name, text] of textsOf(value)) {
    for (let before = 0; before < text.length;) {
      if (room <= 0 || page.length === PAGE.values) {
        pages.push((page = []));
        room = PAGE.characters;
      }
      const piece = pieceOf(name, text, before, room);
      page.push(piece);
      before += piece.text.length;
      room -= piece.text.length;
    }
  }
  return pages;
}

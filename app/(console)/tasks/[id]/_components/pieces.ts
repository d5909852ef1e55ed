import type { Format } from "./formats";

/** In characters. Twice this is the most that is rendered as Markdown. */
export const SECTION_LENGTH = 25_000;

const FENCE = /^ {0,3}(`{3,19}|~{3,19})(?![`~])([^`\n]*)$/gm;
/** The last piece takes the remainder too, and leaves room for a fence. */
const MAX_LAST_LENGTH = 2 * SECTION_LENGTH - 20;

/** Cuts a long text between paragraphs where it can, else between lines or words. */
export function piecesOf(text: string, format: Format): string[] {
  const pieces: string[] = [];
  let from = 0;
  while (text.length - from > MAX_LAST_LENGTH) {
    const most = text.slice(from, from + SECTION_LENGTH).replace(/[\uD800-\uDBFF]$/, "");
    const ends = ["\n\n", "\n", " "].map((gap) => most.lastIndexOf(gap) + gap.length);
    const length = ends.find((end) => end > SECTION_LENGTH / 2) ?? most.length;
    pieces.push(most.slice(0, length));
    from += length;
  }
  pieces.push(text.slice(from));
  return format === "markdown" ? reopenFences(pieces) : pieces;
}

/** A piece that begins inside a block of code would take the fence that closes it for one that opens. */
function reopenFences(pieces: string[]): string[] {
  let open = "";
  return pieces.map((piece) => {
    const reopened = open ? `${open}\n${piece}` : piece;
    for (const [, fence = "", rest = ""] of piece.matchAll(FENCE)) {
      if (!open) open = fence;
      else if (fence.startsWith(open) && rest.trim() === "") open = "";
    }
    return reopened;
  });
}

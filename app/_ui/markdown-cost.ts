/** Quotes and lists nested this deep would overflow the parser's stack. */
const TOO_DEEP = /^(?: {0,4}(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){32}/m;

/** Whether drawing it as Markdown would cost far more than its length suggests. */
export function isTooCostly(text: string): boolean {
  return TOO_DEEP.test(text) || mostCells(text) > 2 * text.length;
}

/** A table fills each short row up to the width of its head. */
function mostCells(text: string): number {
  let [cells, width] = [0, 0];
  for (const line of text.split(/\r\n?|\n/)) {
    width = /^[ \t]*$/.test(line) ? 0 : Math.max(width, line.split("|").length);
    cells += width;
  }
  return cells;
}

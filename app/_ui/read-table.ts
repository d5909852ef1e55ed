import Papa from "papaparse";

const MAX_COLUMNS = 200;
/** A tie goes to the first: cells often hold commas, and rarely the others. */
const SEPARATORS = ["\t", ";", "|", ","];
/** How Excel is told the separator. */
const DECLARED = /^\uFEFF?sep=(.)\n/i;
const SAMPLE_LENGTH = 100_000;

/** The rows of a CSV or TSV text, every cell as it was written. Null for what a table would misrepresent. */
export function readTable(text: string): string[][] | null {
  // The parser takes one kind of line end for the whole text, and appended files have several.
  const content = text.replace(/\r\n?/g, "\n");
  const delimiter = DECLARED.exec(content)?.[1] ?? separatorOf(content);
  if (!delimiter) return null;
  const { data, errors } = Papa.parse<string[]>(content.replace(DECLARED, ""), {
    delimiter,
    skipEmptyLines: "greedy",
  });
  // An error is a quote that is never closed.
  return errors.length > 0 || data.some((row) => row.length > MAX_COLUMNS) ? null : data;
}

/**
 * The separator that gives the most lines one width. The parser's own guess prefers whatever gives more cells, and so
 * splits "Meier, Hans;1,50" at its commas.
 */
function separatorOf(content: string): string | undefined {
  const lines = content
    .slice(0, SAMPLE_LENGTH)
    .replace(/"[^"]*"/g, "")
    .split("\n");
  const [head = "", ...body] = lines.filter((line) => line.trim());
  const isColumnOfDecimals = !head.includes(",") && body.every((line) => /^[-+\d. ]+(,\d+)?\s*$/.test(line));
  const fits = SEPARATORS.map((separator) => {
    const linesByWidth = new Map<number, number>();
    for (const { length } of lines.map((line) => line.split(separator)))
      if (length > 1) linesByWidth.set(length, (linesByWidth.get(length) ?? 0) + 1);
    return separator === "," && isColumnOfDecimals ? 0 : Math.max(0, ...linesByWidth.values());
  });
  const best = Math.max(...fits);
  return best > 0 ? SEPARATORS[fits.indexOf(best)] : undefined;
}

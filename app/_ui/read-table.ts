import Papa from "papaparse";

const MAX_COLUMNS = 200;

/** The rows of a CSV or TSV text, every cell as it was written. Null for what a table would misrepresent. */
export function readTable(text: string): string[][] | null {
  // The parser takes one kind of line end for the whole text, and appended files have several.
  const { data, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, "\n"), { skipEmptyLines: "greedy" });
  // A quote that is never closed, or no telling what the separator is.
  return errors.length > 0 || data.some((row) => row.length > MAX_COLUMNS) ? null : data;
}

import Papa from "papaparse";

const MAX_COLUMNS = 200;

/** The rows of a CSV or TSV text, every cell as it was written. Null for what a table would misrepresent. */
export function readTable(text: string): string[][] | null {
  // The parser takes one kind of line end for the whole text, and appended files have several.
  const { data, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, "\n"), { skipEmptyLines: "greedy" });
  const broken = errors.some(({ type }) => type === "Quotes");
  return broken || data.length === 0 || data.some((row) => row.length > MAX_COLUMNS) ? null : data;
}

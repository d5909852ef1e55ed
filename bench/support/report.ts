import os from "node:os";
import { execute } from "../../e2e/support/postgres";
import { median } from "./measure";

/**
 * A scenario returns figures: `{ what, samples, unit }`, with a sample for each round, and `atLeast` or `atMost`
 * where the median has a target.
 */

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

function verdictOf({ samples, unit, atLeast, atMost }) {
  if (atLeast === undefined && atMost === undefined) return "";
  const [sign, bound] = atLeast === undefined ? ["≤", atMost] : ["≥", atLeast];
  const met = atLeast === undefined ? median(samples) <= bound : median(samples) >= bound;
  return `${sign} ${number(bound)} ${unit}: ${met ? "met" : "MISSED"}`;
}

/** As a Markdown table. At a smoke run's sizes a target says nothing. */
export function printFigures(title, figures, { smoke }) {
  const rows = [
    ["Figure", "Median", "Range", "Target"],
    ...figures.map((figure) => {
      const { what, samples, unit } = figure;
      if (!samples.every(Number.isFinite))
        throw new Error(`"${what}" was not measured: ${samples.join(", ")}`);
      const range = `${number(Math.min(...samples))} to ${number(Math.max(...samples))}`;
      return [
        what,
        `${number(median(samples))} ${unit}`,
        samples.length > 1 ? range : "",
        smoke ? "" : verdictOf(figure),
      ];
    }),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  console.log(`\n### ${title}\n`);
  for (const row of rows)
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}

export async function describeMachine({ cluster, rounds }) {
  const [{ server_version: version }] = (await execute(`${cluster.url}/postgres`, "show server_version"))
    .rows;
  return (
    `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ` +
    `Node ${process.versions.node}, PostgreSQL ${version.split(" ")[0]}. Rounds: ${rounds}.`
  );
}

import { onePagePdf } from "../pdf";
import type { SampleInput, Sample } from "../sample";
import type { ScriptSteps } from "../steps";

const VENDORS = [
  { name: "Sample vendor A", monthlyUsd: 240, retentionDays: 14 },
  { name: "Sample vendor B", monthlyUsd: 310, retentionDays: 30 },
  { name: "Sample vendor C", monthlyUsd: 520, retentionDays: 90 },
];

const COMPARISON = `# Sample vendor comparison

This is sample data: the vendors and prices are made up, and are the same whatever you ask.

| Vendor | Monthly price | Log retention |
| --- | ---: | ---: |
${VENDORS.map((vendor) => `| ${vendor.name} | $${vendor.monthlyUsd} | ${vendor.retentionDays} days |`).join("\n")}

## What stands out

- **Sample vendor A** is the cheapest, but keeps logs for only two weeks.
- **Sample vendor B** covers a full month for a little more.
- **Sample vendor C** costs the least for each day of retention.

The prices are attached as a table, a chart and a quote.
`;

const YEARS = [1, 2, 3];
const YEARLY_GROWTH = 1.4;
const dollars = (amount: number): string => `$${Math.round(amount).toLocaleString("en-US")}`;

const OUTLOOK = `
## Over three years

Logs grow, and all three vendors charge by volume. These figures assume 40% more each year and no discount.
${VENDORS.map(
  ({ name, monthlyUsd, retentionDays }) => `
### ${name}

It keeps logs for ${retentionDays} days, which comes to ${dollars(monthlyUsd / retentionDays)} a month for each day kept.

| Year | A month | The whole year |
| --- | ---: | ---: |
${YEARS.map((year) => {
  const monthly = monthlyUsd * YEARLY_GROWTH ** (year - 1);
  return `| ${year} | ${dollars(monthly)} | ${dollars(12 * monthly)} |`;
}).join("\n")}
`,
).join("")}
## Recommendation

Choose **Sample vendor B**. Two weeks of logs are too few to explain a fault that shows only at the end of a month, and three months are more than the sample team has ever looked back.

1. Send one service's logs to it for a month, beside the present vendor.
2. Compare the bill with the table above.
3. Move the other services, and ask for a three-year price before the volume doubles.
`;

/** The long report then takes most of a minute, so that there is time to watch it. */
const BEATS_IN_DEPTH = 3;

const PRICES = `vendor,monthly_usd,retention_days
${VENDORS.map((vendor) => `${vendor.name},${vendor.monthlyUsd},${vendor.retentionDays}`).join("\n")}
`;

const BAR_PITCH = 36;

const CHART = `<svg xmlns="http://www.w3.org/2000/svg" width="480" height="140" viewBox="0 0 480 140" font-family="sans-serif" font-size="13">
<rect width="480" height="140" fill="#fff"/>
${VENDORS.map(
  ({ name, monthlyUsd }, at) => `<g transform="translate(16 ${22 + at * BAR_PITCH})">
  <text y="16">${name}</text>
  <rect x="120" width="${monthlyUsd / 2}" height="24" rx="3" fill="#2151d6"/>
  <text x="${128 + monthlyUsd / 2}" y="16">$${monthlyUsd}</text>
</g>`,
).join("\n")}
</svg>
`;

const QUOTE = onePagePdf([
  "Sample quote",
  ...VENDORS.map(({ name, monthlyUsd }) => `${name}: $${monthlyUsd} a month`),
]);

export const vendorResearch: Sample = {
  slug: "vendor-research",
  name: "Vendor research",
  description: "Sample agent: calls a tool, streams a comparison of made-up vendors and attaches files.",
  skill: {
    name: "Compare vendors",
    description:
      "Returns a scripted comparison as Markdown, and its sample prices as CSV, SVG and PDF files.",
    examples: ["Compare three log storage vendors", "Study the log storage market in depth"],
  },
  outputModes: ["text/markdown", "text/csv", "image/svg+xml", "application/pdf", "application/json"],
  behaviour: { kind: "task", start: compareVendors },
};

async function compareVendors(steps: ScriptSteps, { text }: SampleInput): Promise<void> {
  await steps.say("Looking up prices in the sample catalog.");
  await steps.callTool(
    "search_sample_catalog",
    { category: "log storage" },
    { sample: true, vendors: VENDORS },
  );
  if (/in.depth/i.test(text))
    await steps.streamMarkdown("comparison.md", COMPARISON + OUTLOOK, BEATS_IN_DEPTH);
  else await steps.streamMarkdown("comparison.md", COMPARISON);
  await steps.attachFile("sample-prices.csv", "text/csv", PRICES);
  await steps.attachFile("sample-chart.svg", "image/svg+xml", CHART);
  await steps.attachFile("sample-quote.pdf", "application/pdf", QUOTE);
}

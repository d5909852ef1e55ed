import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { callMetrics } from "@/lib/calls";
import { bearerIn, matchesSecret } from "@/lib/platform/bearer";
import { only, snapshot, type Sql, sql } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { logFailure } from "@/lib/platform/outage";
import { singleton } from "@/lib/platform/singleton";
import { queryWithin } from "./ready";
import { STORE_METRICS } from "./store-metrics.sql";
import { VERSION } from "./version";

/** Prometheus gives up after ten seconds. */
const SCRAPE_TIMEOUT_MS = 8000;

/** The answer to a scrape, for whoever presents `token`. */
export async function metrics(token: string | null, authorization: string | null): Promise<Response> {
  if (token === null) throw new TaskbayError("not_found", "Metrics are off. Set A2A_METRICS_TOKEN.");
  if (!matchesSecret(bearerIn(authorization), token))
    throw new TaskbayError("unauthenticated", "Send A2A_METRICS_TOKEN as a bearer token.");

  const registry = Registry.merge([processRegistry(), callMetrics.registry, await storeRegistry()]);
  return new Response(await registry.metrics(), {
    headers: { "content-type": registry.contentType, "cache-control": "no-store" },
  });
}

/** Made at the first scrape, because it watches the event loop from then on. */
function processRegistry(): Registry {
  return singleton("metrics:process", () => {
    const register = new Registry();
    collectDefaultMetrics({ register });
    const about = { name: "taskbay_build_info", help: "The release of this process." };
    new Gauge({ ...about, labelNames: ["version"], registers: [register] }).set({ version: VERSION }, 1);
    return register;
  });
}

/** New for each scrape, so that a figure which cannot be read is missing instead of stale. */
async function storeRegistry(): Promise<Registry> {
  const registry = new Registry();
  const series = Object.entries(STORE_METRICS).flatMap(([name, { help, value }]) => {
    const labelNames = "by" in value ? [value.label] : [];
    const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
    if (!("by" in value)) return { gauge, labels: {}, query: value };
    return Object.entries(value.by).map(([one, query]) => ({ gauge, labels: { [value.label]: one }, query }));
  });
  const values = await readAll(series.map(({ query }) => query));
  if (values) for (const [at, { gauge, labels }] of series.entries()) gauge.set(labels, values[at] ?? NaN);
  else registry.clear();

  const about = { name: "taskbay_database_up", help: "Whether the database answered this scrape." };
  new Gauge({ ...about, registers: [registry] }).set(values ? 1 : 0);
  return registry;
}

async function readAll(queries: Sql[]): Promise<number[] | null> {
  try {
    const all = sql<{ figures: number[] }>`select json_build_array(${sql.join(queries)}) as figures`;
    return only(await queryWithin(SCRAPE_TIMEOUT_MS, () => snapshot((db) => db.query(all)))).figures;
  } catch (error) {
    logFailure(error, "could not read the store's metrics");
    return null;
  }
}

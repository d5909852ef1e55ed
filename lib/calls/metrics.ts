import { Counter, Gauge, Registry } from "prom-client";
import { singleton } from "@/lib/platform/singleton";

/** Of this process, because counting the store's calls would read all of history. */
export const callMetrics = singleton("calls:metrics", () => {
  const registry = new Registry();
  const made = new Counter({
    name: "taskbay_calls_total",
    help: "New calls that this process has taken, by what the policies made of them.",
    labelNames: ["outcome"],
    registers: [registry],
  });
  for (const outcome of ["approve", "reject", "review"]) made.inc({ outcome }, 0);
  const waiting = new Gauge({
    name: "taskbay_callers_waiting",
    help: "Callers that wait in this process for people to decide.",
    registers: [registry],
  });
  return { registry, made, waiting };
});

import { destination, pino } from "pino";
import { singleton } from "./singleton";
import { currentTrace } from "./trace";

function labels(): object {
  const trace = currentTrace();
  return trace ? { traceId: trace.traceId, ...trace.labels } : {};
}

export const log = singleton("log", () => {
  // Standard output belongs to the commands, some of which print JSON for scripts.
  const stream = destination({ dest: 2, sync: true, maxLength: 1 << 20 });
  // A log on a full disk loses lines. It must not end the process.
  stream.on("error", () => null);
  return pino({ mixin: labels }, stream);
});

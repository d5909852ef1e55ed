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
  // With its buffer full the stream no longer tries the disk, and so would never learn that there is room.
  stream.on("drop", () => stream.write(""));
  return pino({ mixin: labels }, stream);
});

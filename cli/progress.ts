import { MultiBar, type SingleBar } from "cli-progress";
import type { ReportProgress } from "@/lib/operations/backup/format";

/** A log gets a line this often, where a terminal gets a bar that moves. */
const LOG_EVERY_MS = 10_000;

/** Shows a bar on stderr for each step of the work. `warn` prints a line without breaking the bars. */
export async function withProgress<T>(
  work: (progress: ReportProgress, warn: (line: string) => void) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return work(progressAsLines(), console.error);
  const display = new MultiBar({
    format: "{step} [{bar}] {percentage}%",
    stream: process.stderr,
    linewrap: true,
  });
  const bars = new Map<string, SingleBar>();
  const progress: ReportProgress = (step, done, total) => {
    const bar = bars.get(step) ?? display.create(total, 0, { step: step.padEnd(9) });
    bars.set(step, bar);
    bar.update(done);
  };
  const warn = (line: string): void => (bars.size > 0 ? display.log(`${line}\n`) : console.error(line));
  return work(progress, warn).finally(() => {
    // Stopping does not print the lines that are still waiting.
    if (bars.size > 0) display.update();
    display.stop();
  });
}

function progressAsLines(): ReportProgress {
  let last = { line: "", at: Date.now() };
  return (step, done, total) => {
    const line = `${step}: ${Math.floor((100 * done) / total)}%`;
    if (line === last.line || (done < total && Date.now() - last.at < LOG_EVERY_MS)) return;
    last = { line, at: Date.now() };
    console.error(line);
  };
}

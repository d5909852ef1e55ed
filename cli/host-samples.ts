import path from "node:path";
import { provideSamples } from "@/lib/agents";
import { systemCodeOf } from "@/lib/platform/errors";
import type { SampleServer } from "./samples";

/** Lets the console start the sample agents in this process, and returns the way to stop them. */
export function hostSamples(dataDir: string): () => Promise<void> {
  let running: Promise<SampleServer> | undefined;
  const start = async (port: number): Promise<SampleServer> => {
    const { serveSamples } = await import("./samples");
    return serveSamples({ port, stateDir: path.join(dataDir, "samples") }).catch((error: unknown) => {
      if (port !== 0 && systemCodeOf(error) === "EADDRINUSE") return start(0);
      running = undefined;
      throw error;
    });
  };
  provideSamples((port) => (running ??= start(port)));
  return async () => (await running)?.close();
}

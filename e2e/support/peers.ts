import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export type PeerName = "sdk-v1" | "sdk-v03" | "adk" | "mastra";

export interface Peer {
  cardUrl: string;
  origin: string;
  /** Every line of the peer's stdout so far. The array grows while the peer runs. */
  lines: string[];
  /** Suspends the peer in the middle of its work, and returns the way to let it go on. */
  freeze(): () => void;
  stop(): Promise<void>;
}

const READY_PREFIX = "ready ";
const START_TIMEOUT_MS = 60_000;

export async function startPeer(name: PeerName, env: Record<string, string> = {}): Promise<Peer> {
  // The agent on SDK 1.3 needs only Taskbay's own packages. The others need those of e2e/peers.
  const file = name === "sdk-v1" ? "sdk-peer/server.mjs" : `../peers/${name}.mjs`;
  const script = fileURLToPath(new URL(file, import.meta.url));
  const child = spawn(process.execPath, [script], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()));

  // A test that fails before it calls stop() must not leave its peer running.
  const kill = (): void => void child.kill("SIGKILL");
  process.once("exit", kill);
  void closed.then(() => process.off("exit", kill));

  async function stop(): Promise<void> {
    kill();
    await closed;
  }

  function freeze(): () => void {
    child.kill("SIGSTOP");
    return () => void child.kill("SIGCONT");
  }

  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));

  const lines: string[] = [];
  const ready = new Promise<string>((resolve, reject) => {
    const fail = (what: string): void => reject(new Error(`The ${name} peer ${what}.\n${stderr}`));
    setTimeout(() => fail(`was not ready after ${START_TIMEOUT_MS} ms`), START_TIMEOUT_MS).unref();
    child.once("error", reject);
    child.once("close", (code, signal) => fail(`exited (${code ?? signal}) before it was ready`));
    createInterface({ input: child.stdout }).on("line", (line) => {
      lines.push(line);
      if (line.startsWith(READY_PREFIX)) resolve(line.slice(READY_PREFIX.length));
    });
  });

  try {
    const cardUrl = await ready;
    return { cardUrl, origin: new URL(cardUrl).origin, lines, freeze, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

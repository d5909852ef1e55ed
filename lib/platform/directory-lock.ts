import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cannotStart, systemCodeOf } from "./errors";

const DRAFT = ".new";
const MAX_ATTEMPTS = 20;
const RETRY_MS = 50;

/**
 * Keeps a second process out of the data directory, and returns the way to let go.
 *
 * Each contender listens on a socket of its own there, then tries the others. The kernel answers for a
 * process as long as it lives, even while suspended, and stops the instant it is killed. A lock file with a
 * timeout can do neither.
 */
export async function lockDirectory(dataDir: string): Promise<() => Promise<void>> {
  const folder = path.join(dataDir, "lock");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const own = randomBytes(6).toString("hex");
  const server = createServer((socket) => socket.destroy()).unref();
  const unlock = async (): Promise<void> => {
    server.close();
    await rm(path.join(folder, own), { force: true });
  };

  // A socket's path is limited to about 100 bytes, so reach the folder through a short link.
  const scratch = await mkdtemp(path.join(tmpdir(), "taskbay-"));
  const link = path.join(scratch, "l");
  try {
    await symlink(folder, link);
    // It moves in once it listens: before that a rival would take it for a dead one's, and remove it.
    await once(server.listen(path.join(link, `${own}${DRAFT}`)), "listening");
    await rename(path.join(folder, `${own}${DRAFT}`), path.join(folder, own));
    for (let look = 1; ; look++) {
      const rivals = await otherLiveProcesses(link, own);
      if (rivals.length === 0) return unlock;
      // Contenders that arrive together see each other. The lowest name waits for the others to give up.
      if (look === MAX_ATTEMPTS || rivals.some((rival) => rival < own)) break;
      await sleep(RETRY_MS);
    }
    await unlock();
    throw cannotStart(
      `The data directory ${dataDir} is in use by another Taskbay process. Stop the running server first, or choose another --data-dir.`,
    );
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** Clears away the sockets of dead processes, and returns the names of the rest. */
async function otherLiveProcesses(folder: string, own: string): Promise<string[]> {
  const living: string[] = [];
  for (const name of await readdir(folder)) {
    if (name === own || name.endsWith(DRAFT)) continue;
    if (await isListening(path.join(folder, name))) living.push(name);
    else await rm(path.join(folder, name), { force: true });
  }
  return living;
}

async function isListening(socketPath: string): Promise<boolean> {
  const socket = connect(socketPath);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    const code = systemCodeOf(error);
    return code !== "ECONNREFUSED" && code !== "ENOENT";
  } finally {
    socket.destroy();
  }
}

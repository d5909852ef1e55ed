import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { expect } from "vitest";
import { eventually } from "../../support/eventually";

const CHECKOUT = path.resolve(import.meta.dirname, "../../..");
const PAGE = readFileSync(`${CHECKOUT}/docs/javascript.md`, "utf8");

/** The first JavaScript or TypeScript block under this heading of docs/javascript.md. */
export function snippetUnder(heading) {
  const [, section] = PAGE.split(`# ${heading}\n`);
  return /^```[jt]s\n([^]*?)^```/m.exec(section)[1];
}

export const withoutTypes = (source) => transformSync(source, { loader: "ts" }).code;

/** The caller's newest call, once a program is waiting for its answer. */
export const waitingCall = (caller) =>
  eventually(async () => {
    const [call] = await caller.calls();
    expect(call?.callerWaits).toBe(true);
    return call;
  }, 100_000);

/** Makes a user's project in `folder`, and installs the client from the server as the docs say. */
export async function installClient(folder, server) {
  mkdirSync(folder, { recursive: true });
  const write = (name, text) => writeFileSync(path.join(folder, name), text);
  const run = (program, args, env) =>
    promisify(execFile)(program, args, { cwd: folder, env: { ...process.env, ...env } });
  write("package.json", '{ "type": "module" }');
  await run("npm", [
    ...["install", `${server.url}/clients/taskbay-client.tgz`],
    ...[
      "--prefix=.",
      "--cache=.npm",
      "--noproxy=127.0.0.1",
      "--no-audit",
      "--no-fund",
      "--no-update-notifier",
    ],
  ]);

  /** What the compiler has to say about these files, which is nothing if they compile. */
  async function typeErrors(files, more) {
    const strict = { strict: true, module: "nodenext", target: "es2022", noEmit: true };
    write("tsconfig.json", JSON.stringify({ files, compilerOptions: { ...strict, ...more } }));
    const { stdout } = await run(`${CHECKOUT}/node_modules/.bin/tsc`, []).catch((failure) => ({
      stdout: failure.stdout || failure.message,
    }));
    return stdout;
  }
  return { folder, write, run, typeErrors };
}

// The first program in the namespace of isolated.ts. Unix sockets cross a network namespace, so each of the test's
// ports is one, named by its number, and so is the port that a server in here listens on.
import { spawn } from "node:child_process";
import { closeSync, readdirSync, writeSync } from "node:fs";
import { networkInterfaces } from "node:os";
import path from "node:path";
import { relay } from "./relay.mjs";

const [sockets, served, program, ...args] = process.argv.slice(2);

const interfaces = Object.keys(networkInterfaces()).join();
if (interfaces !== "lo") throw new Error(`Expected only loopback, but found: ${interfaces}`);
writeSync(3, "isolated");
closeSync(3);

for (const port of readdirSync(sockets))
  await relay({ host: "127.0.0.1", port: Number(port) }, { path: path.join(sockets, port) });
if (served) await relay({ path: path.join(sockets, served) }, { host: "127.0.0.1", port: Number(served) });

spawn(program, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));

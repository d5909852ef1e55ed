import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { expectClientsServed } from "../support/clients";
import { inBuild } from "../support/dockerfile";
import { Visitor } from "../support/identity-provider";
import { linkIn } from "../support/local-key";
import { startPeer } from "../support/peers";

const CHECKOUT = path.resolve(import.meta.dirname, "../..");
const { dependencies, devDependencies } = JSON.parse(readFileSync(`${CHECKOUT}/package.json`, "utf8"));
/** Some packages of the build are also what a runtime dependency needs. */
const NEEDED = Object.entries(JSON.parse(readFileSync(`${CHECKOUT}/package-lock.json`, "utf8")).packages)
  .filter(([, { dev }]) => !dev)
  .map(([folder]) => folder.split("node_modules/").at(-1));

/** A user's shell: nothing in it leads to the checkout. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(A2A_|VITEST|NODE_(ENV|PATH)$|npm_(package|lifecycle|config_local_prefix))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(path.delimiter)
    .filter((folder) => !folder.startsWith(CHECKOUT))
    .join(path.delimiter),
};

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

function newFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), "taskbay-install-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Every entry with its time of last change. A folder's also tells of a file that went. */
const treeOf = (folder) =>
  [".", ...readdirSync(folder, { recursive: true })].map(
    (entry) => `${entry} ${lstatSync(path.join(folder, entry)).ctimeMs}`,
  );

async function start(cwd, [program, ...args]) {
  // In a group of its own, so that a signal reaches the server behind npx, as Ctrl-C does.
  const child = spawn(program, [...args, "start", "--port", "0", "--demo"], { cwd, env, detached: true });
  const closed = once(child, "close");
  const signal = (name) => (child.stdout.closed || process.kill(-child.pid, name), closed);
  onTestFinished(() => signal("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (output[stream] += text));
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", () => {
      const ready = /ready at (\S+)\n/.exec(output.stdout);
      if (ready) resolve(ready[1]);
    });
    closed.then(() => reject(new Error(output.stderr)));
  });
  return { url, output, stop: () => signal("SIGINT") };
}

/** Connects an agent, runs a task and loads its page, all without changing a file under `installed`. */
async function checkMainJob(cwd, command, installed) {
  const before = new Set(treeOf(installed));
  const peer = await startPeer("sdk-v1");
  onTestFinished(peer.stop);
  const server = await start(cwd, command);
  expect((await fetch(server.url)).status).toBe(401);
  await expectClientsServed(server.url);
  const browser = new Visitor(server.url);
  await browser.follow(linkIn(server.output.stdout));
  async function ask(address, body) {
    const response = await browser.fetch(address, body && { method: "POST", body: JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${address}: ${text}`).toBe(true);
    return text;
  }
  const api = async (address, body) => JSON.parse(await ask(`/api/v1${address}`, body));

  const agent = await api("/agents", { cardUrl: peer.cardUrl });
  const { task } = await api("/tasks", { agentId: agent.id, parts: [{ text: "hello" }] });
  await expect.poll(async () => (await api(`/tasks/${task.id}`)).state).toBe("TASK_STATE_COMPLETED");

  const page = await ask(`/tasks/${task.id}`);
  expect(page).toContain("echo: hello");
  const assets = [...new Set(page.match(/\/_next\/static\/[\w/.~-]+/g))];
  expect(assets.map(path.extname)).toEqual(expect.arrayContaining([".js", ".css"]));
  for (const asset of assets) await ask(asset);
  const styles = await Promise.all(
    assets.filter((asset) => asset.endsWith(".css")).map((asset) => ask(asset)),
  );
  await ask(`/_next/static/${/media\/[\w.~-]+\.woff2/.exec(styles.join())[0]}`);
  // Next.js caches what it has prerendered, and what it has resized.
  for (const address of ["/inbox", "/sw.js", "/icon.svg", "/apple-icon.png", "/manifest.webmanifest"])
    await ask(address);
  await (await browser.fetch("/_next/image?url=/icon-512.png&w=64&q=75")).arrayBuffer();

  await server.stop();
  expect(server.output.stderr).not.toMatch(/error|warn/i);
  expect(readdirSync(path.join(cwd, ".taskbay"))).toContain("pglite");
  expect(treeOf(installed).filter((entry) => !before.has(entry))).toEqual([]);
}

async function checkInstall(source) {
  const project = newFolder();
  writeFileSync(path.join(project, "package.json"), "{}");
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);

  const modules = path.join(project, "node_modules");
  const present = readdirSync(modules).flatMap((name) =>
    name.startsWith("@") ? readdirSync(path.join(modules, name)).map((child) => `${name}/${child}`) : name,
  );
  expect(present).toEqual(expect.arrayContaining(Object.keys(dependencies)));
  expect(present.filter((name) => devDependencies[name] && !NEEDED.includes(name))).toEqual([]);

  await checkMainJob(project, ["npx", "--no-install", "taskbay"], modules);
  return path.join(modules, "taskbay");
}

test("the tarball installs and runs the main job, and holds no path of the checkout", async () => {
  const folder = newFolder();
  const [{ filename }] = JSON.parse(
    await run(CHECKOUT, "npm", "pack", "--json", "--pack-destination", folder),
  );
  const installed = await checkInstall(path.join(folder, filename));

  const telling = readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => path.join(parentPath, name))
    // A short path such as /app is also the name of a route, so only whole paths into the checkout count.
    .filter((file) =>
      [`"${CHECKOUT}"`, `${CHECKOUT}/node_modules`].some((text) => readFileSync(file).includes(text)),
    );
  expect(telling).toEqual([]);
  expect(readFileSync(path.join(installed, "dist/NOTICES.txt"), "utf8")).toMatch(/== kysely[^]*== next-auth/);
});

test("a git URL installs the last commit, which runs the main job", async () => {
  await checkInstall(`git+${pathToFileURL(CHECKOUT)}`);
});

test("the commands of the Dockerfile's build stage make a package that runs the main job", async () => {
  const [context, data] = [newFolder(), newFolder()];
  for (const [, entry] of readFileSync(`${CHECKOUT}/.dockerignore`, "utf8").matchAll(/^!(.*)/gm))
    cpSync(path.join(CHECKOUT, entry), path.join(context, entry), { recursive: true });
  for (const command of inBuild("RUN")) await run(context, "sh", "-c", command);

  // Away from the build's own node_modules, as in the image.
  const installed = newFolder();
  cpSync(path.join(context, "package"), installed, { recursive: true, verbatimSymlinks: true });
  await checkMainJob(data, [path.join(installed, "bin/taskbay.mjs")], installed);
});

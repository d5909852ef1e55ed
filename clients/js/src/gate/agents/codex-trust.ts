// Codex skips a hook that its user has not trusted, and says nothing. Its app server reads and writes that trust.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { messageOf } from "../../errors.js";
import { field, itemsOf, parseOrNull } from "../field.js";
import { environmentWithoutToken } from "../shell.js";

const LIMIT_MS = 60_000;

type Request = (method: string, params: object) => Promise<unknown>;

async function withAppServer<Result>(talk: (request: Request) => Promise<Result>): Promise<Result> {
  const child = spawn("codex", ["app-server"], { env: environmentWithoutToken(), stdio: "pipe" });
  await once(child, "spawn").catch((error: unknown) => {
    throw new Error(
      `Codex runs only hooks that it trusts, and \`codex\` did not start to tell (${messageOf(error)}). Put it on PATH, and try again.`,
    );
  });
  const limit = setTimeout(() => child.stdout.push(null), LIMIT_MS);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint = (complaint + text).slice(-500)));
  // If Codex has exited, its missing answer is the error to show.
  child.stdin.on("error", () => {});
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify(message)}\n`);

  let id = 0;
  const request: Request = async (method, params) => {
    send({ id: ++id, method, params });
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const answer = parseOrNull(line.value);
      if (field(answer, "id") !== id || field(answer, "method")) continue;
      if (field(answer, "error"))
        throw new Error(`Codex refused ${method}: ${field(answer, "error", "message")}`);
      return field(answer, "result");
    }
    throw new Error(`\`codex app-server\` did not answer ${method}. ${complaint}`.trim());
  };

  try {
    await request("initialize", { clientInfo: { name: "taskbay-gate", version: "1" } });
    send({ method: "initialized" });
    return await talk(request);
  } finally {
    clearTimeout(limit);
    child.kill();
  }
}

async function listHooks(request: Request, commands: string[]): Promise<unknown[]> {
  const [here] = itemsOf(field(await request("hooks/list", { cwds: [process.cwd()] }), "data"));
  return itemsOf(field(here, "hooks")).filter(
    (hook) =>
      field(hook, "source") === "user" && commands.some((command) => command === field(hook, "command")),
  );
}

/** Trusts the entries with exactly these commands, and no other hook. */
export function trustInCodex(commands: string[]): Promise<void> {
  return withAppServer(async (request) => {
    const states = (await listHooks(request, commands)).map((hook) => [
      field(hook, "key"),
      { trusted_hash: field(hook, "currentHash"), enabled: true },
    ]);
    const edit = { keyPath: "hooks.state", mergeStrategy: "upsert", value: Object.fromEntries(states) };
    await request("config/batchWrite", { edits: [edit] });
  });
}

export async function reasonsCodexSkips(commands: string[]): Promise<string[]> {
  const hooks = await withAppServer((request) => listHooks(request, commands));
  if (hooks.length < commands.length)
    return [
      "Codex does not load the hook. Look for `hooks = false` in its config.toml, or for an error under /hooks in Codex.",
    ];
  if (hooks.some((hook) => field(hook, "enabled") !== true)) return ["The hook is turned off in Codex."];
  if (hooks.some((hook) => field(hook, "trustStatus") !== "trusted"))
    return ["Codex does not trust the hook, and so skips it."];
  return [];
}

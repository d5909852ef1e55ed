import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addCaller } from "../support/callers";
import { startServer } from "../support/command";
import { eventually } from "../support/eventually";
import { freePort } from "../support/ports";
import { newStore } from "../support/store";
import { FIXTURES_FOLDER, runPython } from "./support/python";

const SECTIONS = readFileSync("docs/python.md", "utf8").split(/^#+ /m);
const snippetUnder = (heading) =>
  /^```python\n([^]*?)^```/m.exec(SECTIONS.find((section) => section.startsWith(`${heading}\n`)))[1];

const downloads = mkdtempSync(path.join(tmpdir(), "taskbay-python-"));
let start, server, port;

beforeAll(async () => {
  const settings = await newStore();
  port = await freePort();
  start = () => startServer(settings, ["--port", `${port}`]);
  server = await start();
  const client = await fetch(`${server.url}/clients/taskbay_client.py`);
  writeFileSync(path.join(downloads, "taskbay_client.py"), await client.text());
});

afterAll(async () => {
  await server.stop();
  rmSync(downloads, { recursive: true });
});

let callers = 0;

/** Starts a program as a new caller, with the client that the server gave out. */
async function launch(environment, program, ownPort = port) {
  const caller = await addCaller(server, `Caller ${++callers}`);
  const env = {
    PYTHONPATH: FIXTURES_FOLDER,
    TASKBAY_URL: server.url.replace(`:${port}`, `:${ownPort}`),
    TASKBAY_TOKEN: caller.token,
    AGENT_ID: caller.agent.id,
  };
  const running = runPython(environment, ["-c", program], { cwd: downloads, env, ports: [ownPort] });
  async function finished() {
    const { status, stdout, stderr } = await running;
    expect(status, stderr).toBe(0);
    return stdout.trim().split("\n");
  }
  const waiting = () =>
    eventually(async () => {
      const [call] = await caller.calls();
      expect(call?.callerWaits).toBe(true);
      return call;
    });
  return {
    caller,
    finished,
    waiting,
    /** Decides the program's call once it waits, and gives the lines that the program printed. */
    async decide(outcome, args) {
      const call = await Promise.race([waiting(), finished().then(waiting)]);
      await caller.decide(call.approvalId, outcome, args);
      return finished();
    },
    async onlyCall() {
      const calls = await caller.calls();
      expect(calls).toHaveLength(1);
      return (await server.api("GET", `/calls/${calls[0].id}`)).body;
    },
  };
}

const PROPOSED = { order: "A-1001", amount: 20 };
const EDITED = { order: "A-1002", amount: 5 };

describe.each([
  ["LangChain and LangGraph", "langchain", "langchain_model", 'result["messages"][-1].content'],
  ["OpenAI Agents", "newest", "openai_agents_model", "result.final_output"],
])("%s", (heading, environment, model, lastWords) => {
  const program = [
    `import payments\nfrom ${model} import model`,
    snippetUnder(heading),
    `print("Model:", ${lastWords})`,
  ].join("\n");

  test("an approval runs the tool once, and its result is reported", async () => {
    const run = await launch(environment, program);
    expect(await run.decide("approve")).toEqual(["Ran: A-1001 20.0", "Model: Refunded 20.0 for A-1001"]);
    expect(await run.onlyCall()).toMatchObject({
      tool: "refund",
      proposedArgs: PROPOSED,
      result: { ok: true },
      output: "Refunded 20.0 for A-1001",
    });
  });

  test("an edit runs the edited call", async () => {
    const run = await launch(environment, program);
    expect(await run.decide("edit", EDITED)).toEqual(["Ran: A-1002 5.0", "Model: Refunded 5.0 for A-1002"]);
  });

  test("a rejection runs nothing, and the model is told why", async () => {
    const run = await launch(environment, program);
    expect(await run.decide("reject")).toEqual([
      expect.stringMatching(/^Model: The call to refund was not run\. It was denied: .*Because\./),
    ]);
  });

  test("a dead server runs nothing", async () => {
    const impatient = 'import taskbay_client\ntaskbay_client._OUTAGE_SECONDS["asking"] = 0.5';
    const run = await launch(environment, `${impatient}\n${program}`, await freePort());
    expect(await run.finished()).toEqual([
      expect.stringMatching(/^Model: The call to refund was not run\. Taskbay at .* is not available/),
    ]);
  });
});

test.each([
  ["langgraph_context", "langchain"],
  ["openai_agents_context", "newest"],
  ["mcp_context", "newest"],
])(
  "in %s.py, the framework's own arguments reach the tool and not the reviewers",
  async (name, environment) => {
    const run = await launch(environment, `import ${name}`);
    expect(await run.decide("edit", EDITED)).toEqual(["Ran: A-1002 5.0"]);
    const { proposedArgs, session } = await run.onlyCall();
    expect({ proposedArgs, session }).toEqual({ proposedArgs: PROPOSED, session: "thread-1" });
  },
);

test("a receipt verifies with PyJWT for the approved call, and for no other", async () => {
  const program = `
import json, os
from decimal import Decimal
TASKBAY_URL, AGENT_ID = os.environ["TASKBAY_URL"], os.environ["AGENT_ID"]
${snippetUnder("Verify a receipt")}
def attempt(*args):
    try:
        print(verify_receipt(*args))
    except jwt.InvalidTokenError as error:
        print(type(error).__name__)

def send_to_backend(json_args, receipt):
    global AGENT_ID
    attempt(receipt, "refund", json.loads(json.dumps(json_args), parse_int=float))
    attempt(receipt, "refund", {**json_args, "amount": 20})
    attempt(receipt, "delete", json_args)
    attempt(receipt.rpartition(".")[0] + "." + "A" * 86, "refund", json_args)
    AGENT_ID = "another"
    attempt(receipt, "refund", json_args)

args = {"amount": Decimal("20.00"), "account": 2**64, "rates": [1.0, 1e-7, 0.00001], "\\uffff": 1, "😀": "é"}
${snippetUnder("Ask without the decorator")}`;
  const run = await launch("newest", program);
  const { id } = await run.waiting();
  const { proposedArgs } = await run.onlyCall();
  expect(await run.decide("edit", { ...proposedArgs, amount: "12.5" })).toEqual([
    id,
    "InvalidTokenError",
    "InvalidTokenError",
    "InvalidSignatureError",
    "InvalidAudienceError",
  ]);
  expect((await run.onlyCall()).result.ok).toBe(true);
});

test("a call that is cancelled is handed no approval, and the next one takes it", async () => {
  const program = `
import asyncio, os, payments
from taskbay_client import Taskbay

async def until_exists(name):
    while not os.path.exists(name):
        await asyncio.sleep(0.05)

@Taskbay().guard()
async def refund(order, amount):
    return payments.refund(order, amount)

async def main():
    first = asyncio.create_task(refund("A-1001", 20))
    await until_exists("cancel")
    first.cancel()
    await until_exists("ask-again")
    await refund("A-1001", 20)

asyncio.run(main())`;
  const run = await launch("oldest", program);
  const { approvalId } = await run.waiting();
  writeFileSync(path.join(downloads, "cancel"), "");
  await expect.poll(run.onlyCall).toMatchObject({ callerWaits: false });
  await run.caller.decide(approvalId, "approve");
  await expect.poll(run.onlyCall).toMatchObject({ verdict: "approved" });
  writeFileSync(path.join(downloads, "ask-again"), "");
  expect(await run.finished()).toEqual(["Ran: A-1001 20"]);
  expect(await run.onlyCall()).toMatchObject({ verdict: "allowed", result: { ok: true } });
});

test("arguments past the limit are refused at once, and a long output is shortened", async () => {
  const program = `
from taskbay_client import Taskbay
write = Taskbay().guard("write", on_refusal=lambda refusal: refusal.code)(lambda text: text * 3_000_000)
print(write("x" * 4_500_000), write("x" * 50_000_000))
print(len(write("é")))`;
  const run = await launch("oldest", program);
  expect(await run.decide("approve")).toEqual(["too_large too_large", "3000000"]);
  expect((await run.onlyCall()).output).toMatch(/^é+\n\[Shortened from 3000000 characters\.]$/);
});

test("awkward text and numbers run as they were given, and are reported", async () => {
  const program = `
from taskbay_client import Taskbay
given = {"text": "\\0\\ud800😀", "__proto__": [1.0, -0.0, 0.1 + 0.2, 5e-324, 1e15, 1e16, 2**53, float("nan")]}
print(ascii(Taskbay().guard("echo")(lambda **args: args)(**given)) == ascii(given))`;
  const run = await launch("oldest", program);
  expect(await run.decide("approve")).toEqual(["True"]);
  expect((await run.onlyCall()).result.ok).toBe(true);
});

test("the first example waits through a kill and a restart of the server, and runs once", async () => {
  const run = await launch("oldest", snippetUnder("Python"));
  const { url } = await run.waiting();
  await server.crash();
  server = await start();
  expect(await run.decide("approve")).toEqual([`Approve it at ${url}`, "Refunded 20.0 EUR for A-1001"]);
  expect(await run.onlyCall()).toMatchObject({
    proposedArgs: { ...PROPOSED, currency: "EUR" },
    result: { ok: true },
  });
});

// The protocol's own conformance suite, run against a server and then against the gateway in front of that server.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBalancer } from "../support/balancer";
import { addToolServer } from "../support/callers";
import { startServer } from "../support/command";
import { newStore } from "../support/store";
import { startConformanceServer } from "./support/conformance-server";
import { runIsolated } from "./support/isolated";
import { MCP_PROGRAMS, startEverythingServer } from "./support/mcp-programs";

let taskbay;
beforeAll(async () => void (taskbay = await startServer(await newStore())));
afterAll(() => taskbay?.stop());

/** Resolves to every check, named "scenario: check". */
async function runSuite(url) {
  const folder = mkdtempSync(path.join(tmpdir(), "taskbay-conformance-"));
  await runIsolated([`${MCP_PROGRAMS}/conformance`, "server", "--url", url, "--suite", "all", "-o", folder], {
    ports: [Number(new URL(url).port)],
  });
  const checks = readdirSync(folder).flatMap((run) =>
    JSON.parse(readFileSync(path.join(folder, run, "checks.json"), "utf8")).map(
      ({ id, status, errorMessage }) => ({
        name: `${/^server-(.*)-\d{4}-\d\d-\d\dT/.exec(run)[1]}: ${id}`,
        status,
        errorMessage,
      }),
    ),
  );
  rmSync(folder, { recursive: true });
  return checks;
}

test.concurrent.for([
  ["the everything server", startEverythingServer, 13],
  ["a server with the scenarios' tools", startConformanceServer, 43],
])(
  "each check that %s passes also passes through the gateway",
  async ([name, start, passes], { onTestFinished }) => {
    const server = await start();
    onTestFinished(server.stop ?? server.close);
    const gateway = await addToolServer(taskbay, server.url, name);
    await gateway.policy({ effect: "approve", tool: "*" });
    // The suite cannot send a token.
    const withToken = await startBalancer([taskbay.url], gateway.headers);
    onTestFinished(withToken.close);

    const [direct, through] = await Promise.all(
      [server.url, withToken.origin + new URL(gateway.url).pathname].map(runSuite),
    );
    const passed = direct.filter(({ status }) => status === "SUCCESS");
    expect(passed.length).toBe(passes);
    expect(passed.map(({ name }) => through.find((check) => check.name === name) ?? name)).toEqual(passed);
  },
);

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { validate } from "dockerfile-utils";
import { describe, expect, onTestFinished, test } from "vitest";
import { readConfig } from "@/lib/platform/config";
import { findCompose } from "../../scripts/find-tools.mjs";
import { startProcess } from "../support/command";
import { DOCKERFILE, inImage } from "../support/dockerfile";
import { startProvider, Visitor } from "../support/identity-provider";
import { startPeer } from "../support/peers";
import { freePort } from "../support/ports";
import { callAction } from "../support/server-actions";
import { newStore } from "../support/store";

/** No container runs here. These tests read the two files, and run their commands as plain processes. */

const DOT_ENV = {
  POSTGRES_PASSWORD: "p@ss/word",
  A2A_PUBLIC_URL: "https://taskbay.example",
  A2A_OIDC_ISSUER: "https://id.example",
  A2A_OIDC_CLIENT_ID: "taskbay",
  A2A_OIDC_CLIENT_SECRET: "secret",
  A2A_VAULT_KEYS: "ab".repeat(32),
};

function compose(settings) {
  const cwd = mkdtempSync(path.join(tmpdir(), "taskbay-compose-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  copyFileSync(new URL("../../compose.yaml", import.meta.url), path.join(cwd, "compose.yaml"));
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(path.join(cwd, ".env"), lines.join(""));
  return spawnSync(findCompose(), ["config", "--format", "json"], {
    cwd,
    env: { HOME: cwd },
    encoding: "utf8",
  });
}

function servicesWith(settings) {
  const { status, stdout, stderr } = compose(settings);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout).services;
}

/** What a container does on its own port 3000 of every address, done on this port of loopback. */
const onLoopback = (args, port) =>
  args.map((arg) => arg.replace("0.0.0.0", "127.0.0.1").replace("3000", port));

function healthAt(port) {
  const [program, ...args] = JSON.parse(/CMD (.*)/.exec(inImage("HEALTHCHECK")[0])[1]);
  return spawnSync(program, onLoopback(args, port), { timeout: 30_000 }).status;
}

async function runContainer(command, settings, port) {
  const running = await startProcess(onLoopback(command, port), settings, /ready at|worker is running/);
  onTestFinished(running.crash);
  expect(healthAt(port)).toBe(0);
  return running;
}

test("the Dockerfile passes its linter, and runs the command with no shell and not as root", () => {
  expect(validate(DOCKERFILE)).toEqual([]);
  expect(inImage("ENTRYPOINT").map((json) => JSON.parse(json))).toEqual([["taskbay"]]);
  expect(inImage("USER")).toEqual([expect.stringMatching(/^[1-9]\d*:/)]);
});

test("the image's own command becomes healthy, and stops cleanly", async () => {
  const port = await freePort();
  expect(healthAt(port)).toBe(1);
  const server = await runContainer(JSON.parse(inImage("CMD")[0]), await newStore(), port);
  expect(await server.stop()).toBe(0);
});

describe.runIf(findCompose())("compose.yaml", () => {
  test.each(Object.keys(DOT_ENV))("says that %s is missing, and where it goes", (name) => {
    const { status, stderr } = compose({ ...DOT_ENV, [name]: "" });
    expect(status).not.toBe(0);
    expect(stderr).toMatch(new RegExp(`${name} is missing a value: .*\\.env`));
  });

  test("gives both processes the database, one volume of objects and time to stop", () => {
    const { web, worker, postgres } = servicesWith(DOT_ENV);
    for (const { environment, volumes, stop_grace_period: grace } of [web, worker]) {
      const config = readConfig(environment);
      expect(new URL(config.databaseUrl)).toMatchObject({
        hostname: "postgres",
        username: postgres.environment.POSTGRES_USER,
      });
      expect(environment.PGPASSWORD).toBe(postgres.environment.POSTGRES_PASSWORD);
      expect(volumes).toMatchObject([
        { source: "objects", target: inImage("ENV")[0].split("A2A_DATA_DIR=")[1] },
      ]);
      expect(Number(/^(\d+)s$/.exec(grace)[1]) * 1000).toBeGreaterThan(config.shutdownMs);
    }
  });

  test("has a console and a worker that run a task together", async () => {
    const [provider, peer, store] = await Promise.all([startProvider(), startPeer("sdk-v1"), newStore()]);
    onTestFinished(() => Promise.all([provider.close(), peer.stop()]));
    const services = servicesWith({
      ...DOT_ENV,
      ...provider.settings,
      A2A_ALLOWED_AGENT_ORIGINS: peer.origin,
    });
    const run = ({ command, environment }, port) => runContainer(command, { ...environment, ...store }, port);
    const [web, worker] = await Promise.all([
      run(services.web, new URL(provider.publicUrl).port),
      run(services.worker, await freePort()),
    ]);

    const [, secret] = /\/join\/(\S+)/.exec(web.output.stdout);
    const admin = new Visitor(provider.publicUrl);
    await admin.signIn("Ada", { next: `/join/${secret}` });
    await (await callAction(admin, "acceptInvitationAction", { secret }, () => secret)).text();
    const agent = await admin.api("POST", "/agents", { cardUrl: peer.cardUrl });
    const { body } = await admin.api("POST", "/tasks", {
      agentId: agent.body.id,
      parts: [{ text: "hello" }],
    });
    await expect
      .poll(async () => (await admin.api("GET", `/tasks/${body.task.id}`)).body.state)
      .toBe("TASK_STATE_COMPLETED");
    expect(await Promise.all([web.stop(), worker.stop()])).toEqual([0, 0]);
  });
});

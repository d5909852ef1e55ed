import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backUp } from "@/lib/operations/backup/back-up";
import { restore } from "@/lib/operations/backup/restore";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";
import { newId, sha256 } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import { diskStore } from "@/lib/platform/objects/disk";
import { s3Store } from "@/lib/platform/objects/s3";
import { startWorker } from "@/workers/loops";
import { api, download, read } from "../released/api";
import { QUIET, scratchFiles } from "../support/backup";
import { eventually } from "../support/eventually";
import { freePort } from "../support/ports";
import { ScriptedAgent } from "../support/scripted-agent";
import { skipS3, startSeaweed } from "../support/seaweed";
import { newStore } from "../support/store";
import { task } from "../support/wire";

const newFile = scratchFiles();
let seaweed;
beforeAll(async () => void (seaweed = skipS3 ? null : await startSeaweed()));
afterAll(() => seaweed?.stop());

const inS3 = (more) => s3Store(readConfig({ ...seaweed.settings, ...more }).s3);

async function namesIn(store, folder) {
  const names = [];
  for await (const { name } of store.list(folder)) names.push(name);
  return names.sort();
}

describe.for([
  ["on disk", () => diskStore(newFile())],
  ["in S3", () => inS3({ A2A_S3_PREFIX: "/team a/objects/" })],
])("a store %s", ([where, open]) => {
  const it = test.skipIf(skipS3 && where !== "on disk");

  it("gives back what was written last, from no bytes to the limit", async () => {
    const [store, folder] = [open(), newId()];
    for (const bytes of [randomBytes(LIMITS.objectBytes), randomBytes(5), Buffer.alloc(0)]) {
      await store.write(folder, "a", bytes);
      expect((await store.read(folder, "a")).equals(bytes)).toBe(true);
    }
  });

  it("has nothing under another name or folder, or after a removal, which can be repeated", async () => {
    const [store, folder] = [open(), newId()];
    await store.write(folder, "a", Buffer.from("x"));
    expect([await store.read(folder, "b"), await store.read(newId(), "a")]).toEqual([null, null]);
    for (const from of [folder, folder, newId()]) await store.remove(from, "a");
    expect(await store.read(folder, "a")).toBeNull();
    expect(await namesIn(store, folder)).toEqual([]);
  });

  it("lists one folder, and not one whose name only begins alike, with when each was written", async () => {
    const [store, folder] = [open(), newId()];
    const start = Date.now();
    await Promise.all(["a", "a", "b"].map((name) => store.write(folder, name, Buffer.from("x"))));
    await store.write(`${folder}0`, "c", Buffer.from("x"));
    expect([await namesIn(store, folder), await namesIn(store, newId())]).toEqual([["a", "b"], []]);
    // S3 tells whole seconds.
    for await (const { writtenAt } of store.list(folder)) expect(+writtenAt).toBeGreaterThan(start - 2000);
  });
});

describe.skipIf(skipS3)("S3", () => {
  test("lists past its first page", async () => {
    const [store, folder] = [inS3(), newId()];
    const names = Array.from({ length: 1001 }, (_, n) => String(n));
    for (let at = 0; at < names.length; at += 25)
      await Promise.all(names.slice(at, at + 25).map((name) => store.write(folder, name, Buffer.alloc(0))));
    expect(await namesIn(store, folder)).toEqual(names.sort());
  });

  test.each([
    ["NoSuchBucket", async () => ({ A2A_S3_BUCKET: "mistyped" })],
    ["SignatureDoesNotMatch", async () => ({ A2A_S3_SECRET_ACCESS_KEY: "mistyped" })],
    ["ECONNREFUSED", async () => ({ A2A_S3_ENDPOINT: `http://127.0.0.1:${await freePort()}` })],
  ])("is unavailable, and does not call an object absent, on %s", async (reason, settings) => {
    const store = inS3(await settings());
    const unavailable = { code: "unavailable", message: expect.stringContaining(reason) };
    await expect(store.read("a", "b")).rejects.toMatchObject(unavailable);
    await expect(namesIn(store, "a")).rejects.toMatchObject(unavailable);
  });

  test("holds a task's files, which a backup moves to disk and back, and no start takes the wrong ones", async () => {
    const [sent, made] = [randomBytes(3000), randomBytes(3000)];
    const agent = await new ScriptedAgent({ streaming: false }).start();
    const artifacts = [{ artifactId: "out", parts: [{ raw: made.toString("base64"), filename: "out.bin" }] }];
    agent.on.send = (call) => call.answer({ task: task("COMPLETED", { artifacts }) });
    const place = async (more) => readConfig({ ...(await newStore()), A2A_LOG_LEVEL: "warn", ...more });

    // On a busy machine a short lease can run out during the send, which is then uncertain for good.
    const first = await place({ ...seaweed.settings, A2A_LEASE_SECONDS: "120" });
    const taskbay = await openTaskbay(first);
    const worker = await startWorker();
    let route;
    try {
      const { id: agentId } = await api("POST", "/agents", { cardUrl: agent.cardUrl });
      const parts = [{ raw: sent.toString("base64"), filename: "in.bin" }];
      route = `/tasks/${(await api("POST", "/tasks", { agentId, parts })).task.id}`;
      const done = { state: "TASK_STATE_COMPLETED", commands: [{ status: "succeeded", error: null }] };
      await eventually(async () => expect(await read(route)).toMatchObject(done));
      expect(agent.got("send")[0].message.parts).toMatchObject(parts);
      expect(await download(`${route}/files/${sha256(made)}`)).toEqual(made);
    } finally {
      await Promise.all([worker.stop(), agent.stop()]);
      await taskbay.close();
    }

    let from = first;
    for (const to of [await place(), await place({ ...seaweed.settings, A2A_S3_PREFIX: "moved" })]) {
      const file = newFile();
      expect(await backUp(from, file, QUIET)).toMatchObject({ damagedObjects: 0 });
      await restore(to, file, QUIET);
      const moved = await openTaskbay(to);
      expect(await download(`${route}/files/${sha256(made)}`).finally(moved.close)).toEqual(made);
      expect(existsSync(to.objectDir)).toBe(!to.s3);
      from = to;
    }
    expect(existsSync(first.objectDir)).toBe(false);

    const start = (more) => openTaskbay({ ...first, s3: more && { ...first.s3, ...more } });
    await expect(start(null)).rejects.toThrow(`names files that are not in ${first.objectDir}`);
    await expect(start({ prefix: "mistyped" })).rejects.toThrow("names files that are not in s3://");
    await expect(start({ bucket: "mistyped" })).rejects.toThrow("there is no bucket at s3://mistyped");
    await expect(start({ prefix: "moved" })).rejects.toThrow("belong to another copy");
    const file = newFile();
    await backUp(first, file, QUIET);
    await expect(restore(await place(seaweed.settings), file, QUIET)).rejects.toThrow(
      "belong to another copy",
    );
    await (await start({ endpoint: `http://127.0.0.1:${await freePort()}` })).close();
    await (await start({})).close();
  });
});

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { QUIET, scratchFiles } from "@/e2e/support/backup";
import {
  A2A_VAULT_KEYS,
  configOf,
  COPY,
  opened,
  ORIGINAL,
  queueCommand,
  shell,
  start,
} from "@/e2e/support/copies";
import { execute, startPgBouncer } from "@/e2e/support/postgres";
import { newStore } from "@/e2e/support/store";
import { commandLineActorOf } from "@/lib/access";
import { db, sql } from "@/lib/platform/db";
import { claimDue } from "@/lib/platform/leases";
import { putObject } from "@/lib/platform/objects";
import { OUTBOX } from "@/lib/platform/outbox";
import { findPgBouncer, findPostgres } from "../../../scripts/find-tools.mjs";
import { backUp } from "../backup/back-up";
import { restore } from "../backup/restore";
import { collectObjects } from "../collection/objects";
import { diagnose } from "../doctor";
import { openMigrated } from "../open";
import { schema } from "../schema";
import { checkWhileRunning, takeOverStore } from "./check";
import { storeIdOf } from "./find";
import { ownsObjects } from "./owner-record";

const newPath = scratchFiles();

async function withQueued(settings) {
  await opened(settings, queueCommand);
  return settings;
}

const takeOverAt = (settings) =>
  opened(settings, takeOverStore, (config) => openMigrated(config, { takeOver: true }));

const nameOf = ({ A2A_DATABASE_URL }) => new URL(A2A_DATABASE_URL).pathname.slice(1);
const administer = (store, statement) => execute(new URL("postgres", store.A2A_DATABASE_URL).href, statement);
const pgTool = (name) => path.join(findPostgres(), name);
const dump = (store) => execFileSync(pgTool("pg_dump"), ["--clean", "--if-exists", store.A2A_DATABASE_URL]);
const load = (store, input) =>
  execFileSync(pgTool("psql"), ["-q", store.A2A_DATABASE_URL], { input, stdio: "pipe" });
const objectsOf = ({ A2A_DATA_DIR }) => ({ A2A_ARTIFACT_DATA_DIR: path.join(A2A_DATA_DIR, "objects") });

async function fromTemplate(original) {
  const copy = await newStore({ empty: true });
  await administer(copy, `drop database ${nameOf(copy)}`);
  await administer(copy, `create database ${nameOf(copy)} template ${nameOf(original)}`);
  return copy;
}

async function fromDump(original) {
  const copy = await newStore({ empty: true });
  load(copy, dump(original));
  return copy;
}

test.for([fromTemplate, fromDump])("a copy is noticed once, and the original is none: %o", async (copyOf) => {
  const original = await withQueued(await newStore());
  const copy = await copyOf(original);
  shell('cp -a "$1" "$2"', original.A2A_DATA_DIR, copy.A2A_DATA_DIR);
  expect([await start(copy), await start(copy), await start(original)]).toEqual([COPY, COPY, ORIGINAL]);
});

test("a dump that is loaded over its database stops the running process, and is a restore at the next start", async () => {
  const store = await withQueued(await newStore());
  const earlier = dump(store);
  await opened(store, async () => {
    load(store, earlier);
    await expect(checkWhileRunning()).rejects.toThrow("was replaced by a copy");
  });
  expect(await start(store)).toEqual(COPY);
});

test("rows that went back in their own place, as with a snapshot, are behind their objects", async () => {
  const store = await withQueued(await newStore());
  await execute(store.A2A_DATABASE_URL, "update store_identity set generation = generation - 1");
  expect(await start(store)).toEqual(COPY);
});

test("a clone of PostgreSQL's files removes no object, and stops once the original has gone on", async () => {
  const store = await newStore();
  const claimFile = await opened(store, async () =>
    path.join(configOf(store).objectDir, "owners", await storeIdOf(db())),
  );
  const claim = JSON.parse(readFileSync(claimFile, "utf8"));
  const originalWrites = (changes) =>
    writeFileSync(
      claimFile,
      JSON.stringify({ ...claim, server: "original", renewedAt: Date.now(), ...changes }),
    );

  originalWrites({});
  await opened(store, async () => {
    expect(await ownsObjects()).toBe(false);
    originalWrites({ generation: claim.generation + 1 });
    await expect(checkWhileRunning()).rejects.toThrow("seems to be a clone");
  });
  await expect(opened(store, async () => {})).rejects.toThrow("seems to be a clone");

  // After a mere restart of PostgreSQL, nobody renews the claim.
  originalWrites({ renewedAt: 0 });
  await opened(store, async () => expect(await ownsObjects()).toBe(true));
});

test("a renamed database is no copy", async () => {
  const [store, other] = [await withQueued(await newStore()), await newStore({ empty: true })];
  await administer(store, `drop database ${nameOf(other)}`);
  await administer(store, `alter database ${nameOf(store)} rename to ${nameOf(other)}`);
  expect(await start({ ...store, A2A_DATABASE_URL: other.A2A_DATABASE_URL })).toEqual(ORIGINAL);
});

test("nor is a store at its first start after the upgrade, which still needs its objects", async () => {
  const store = await newStore();
  const asReleased = async ({ database }) => {
    await queueCommand();
    await database.orm.migrator.down({ migrations: schema.migrations.slice(12).map(({ name }) => name) });
  };
  await opened(store, asReleased, openMigrated);
  await expect(start({ ...store, A2A_DATA_DIR: newPath() })).rejects.toThrow("names files that are not in");
  expect(await start(store)).toEqual(ORIGINAL);
});

test("a copy ends sign-ins and invitations", async () => {
  const original = await newStore();
  await start(original);
  await execute(
    original.A2A_DATABASE_URL,
    `insert into user_sessions (id, user_id, token_hash, expires_at) select id, id, 'a', 'infinity' from users;
      insert into invitations (id, organization_id, token_hash, role, note, expires_at)
      select id, id, 'b', 'admin', '', now() + interval '1 day' from organizations`,
  );
  const open = () =>
    db().query(sql`select from user_sessions union all select from invitations where closed_at is null`);
  expect([await opened(await fromTemplate(original), open), await opened(original, open)]).toEqual([
    [],
    [{}, {}],
  ]);
});

test("a copy on the original's objects neither starts nor collects, until it takes over from the original", async () => {
  const original = await withQueued(await newStore());
  const copy = { ...(await fromTemplate(original)), ...objectsOf(original) };
  await expect(start(copy)).rejects.toThrow(/belong to another copy.*taskbay store take-over/);
  const findings = [];
  for await (const finding of diagnose({ ...copy, A2A_VAULT_KEYS })) findings.push(finding);
  expect(findings.filter(({ check }) => check === "store")).toMatchObject([
    { status: "failure", fix: expect.stringContaining("belong to another copy") },
  ]);

  async function leftAfterCollecting() {
    const { organizationId } = await commandLineActorOf("local");
    const digest = await putObject(organizationId, Buffer.from("Named by no row"));
    await db().query(
      sql`update stored_objects set check_at = now() - interval '1 second' where digest = ${digest}`,
    );
    await collectObjects(organizationId);
    return readdirSync(path.join(copy.A2A_ARTIFACT_DATA_DIR, organizationId)).includes(digest);
  }
  expect(await opened(copy, leftAfterCollecting, openMigrated)).toBe(true);

  await takeOverAt(copy);
  expect([await start(copy), await opened(copy, leftAfterCollecting)]).toEqual([COPY, false]);
  await expect(start(original)).rejects.toThrow(
    `belong to another copy of this store, in the PostgreSQL database`,
  );
});

test("a restore onto the original's objects is refused, claimed or not, unless it takes over", async () => {
  const [original, file] = [await withQueued(await newStore()), newPath()];
  await backUp(configOf(original), file, QUIET);
  const target = { ...(await newStore()), ...objectsOf(original) };
  await expect(restore(configOf(target), file, QUIET)).rejects.toThrow(/another copy.*--take-over/);
  rmSync(path.join(target.A2A_ARTIFACT_DATA_DIR, "owners"), { recursive: true });
  await expect(restore(configOf(target), file, QUIET)).rejects.toThrow(/another copy.*--take-over/);

  await restore(configOf(target), file, { ...QUIET, takeOver: true });
  expect(await start(target)).toEqual(COPY);
  await expect(start(original)).rejects.toThrow("belong to another copy");
});

test("unrelated stores can share an object directory", async () => {
  const one = await withQueued(await newStore());
  const other = await withQueued({ ...(await newStore({ empty: true })), ...objectsOf(one) });
  expect([await start(one), await start(other)]).toEqual([ORIGINAL, ORIGINAL]);
});

test("objects can be moved, but an empty directory or the one that was left behind is refused", async () => {
  const [before, A2A_ARTIFACT_DATA_DIR] = [await withQueued(await newStore()), newPath()];
  const after = { ...before, A2A_ARTIFACT_DATA_DIR };
  await expect(start(after)).rejects.toThrow(`names files that are not in ${A2A_ARTIFACT_DATA_DIR}`);
  shell('cp -a "$1/objects" "$2"', before.A2A_DATA_DIR, A2A_ARTIFACT_DATA_DIR);
  expect(await start(await withQueued(after))).toEqual(ORIGINAL);
  await expect(start(before)).rejects.toThrow("names files that are not in");
  await takeOverAt(before);
  expect(await start(before)).toMatchObject({ restores: 1 });
});

test("after a move from the embedded database, nothing opens that without being told to", async () => {
  const [embedded, file] = [await withQueued({ A2A_DATA_DIR: newPath() }), newPath()];
  const moved = { ...(await newStore({ empty: true })), ...embedded };
  await backUp(configOf(embedded), file, QUIET);
  await restore(configOf(moved), file, QUIET);
  const refusal = /is in the PostgreSQL database.*A2A_DATABASE_URL is not set/;
  await expect(start(embedded)).rejects.toThrow(refusal);
  expect(await start(moved)).toEqual(COPY);

  const [pglite, aside] = [path.join(embedded.A2A_DATA_DIR, "pglite"), newPath()];
  renameSync(pglite, aside);
  await expect(start(embedded)).rejects.toThrow(refusal);
  renameSync(aside, pglite);
  await takeOverAt(embedded);
  expect(await start(embedded)).toEqual(COPY);
  await expect(start(moved)).rejects.toThrow("belong to another copy");
});

test("a process that a newer release has overtaken can neither record a change nor claim a job", async () => {
  const store = await withQueued(await newStore());
  const bouncer = findPgBouncer() && (await startPgBouncer(store.A2A_DATABASE_URL, 2));
  if (bouncer) onTestFinished(bouncer.stop);
  const A2A_DATABASE_URL = bouncer ? bouncer.url : store.A2A_DATABASE_URL;
  const claim = "update outbox_messages set attempts = attempts + 1";
  // As 0.1.0 writes it, and then as an operator would.
  await expect(execute(A2A_DATABASE_URL, `/* prepared */ ${claim}`)).rejects.toThrow("A newer Taskbay");
  expect((await execute(A2A_DATABASE_URL, claim)).rowCount).toBe(1);

  await opened({ ...store, A2A_DATABASE_URL }, async () => {
    await execute(A2A_DATABASE_URL, "insert into agent_taskbay_migrations (name) values ('Migration9999')");
    await expect(queueCommand()).rejects.toThrow("A newer Taskbay");
    await expect(claimDue(db(), OUTBOX, 1)).rejects.toThrow("A newer Taskbay");
    expect(await db().query(sql`select status from task_commands`)).toEqual([{ status: "pending" }]);
  });
});

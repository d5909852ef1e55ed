import { createHash, createPublicKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { asOwner, exported, newTrail, recordTeams } from "@/e2e/support/audit";
import { moveClock, SECOND } from "@/e2e/support/drain";
import { openInProcess } from "@/e2e/support/in-process";
import {
  checkpointLoop,
  readCheckpointFile,
  readJsonLines,
  readKeyFile,
  recordAuditEvent,
  replaceSigningKey,
  verifyExport,
} from "@/lib/audit";
import { chainOnto, START } from "@/lib/audit/chain";
import { readChain } from "@/lib/audit/read-chain";
import { sign } from "@/lib/audit/signing";
import { db, lockKey, sql, transaction } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { Worker } from "@/lib/platform/worker";
import { getAuditChain, getAuditKey, signCheckpoint, verifyAuditTrail } from "./audit";
import { rotateKeys } from "./rotate-keys";

const bay = openInProcess({
  worker: false,
  settings: { A2A_AUDIT_CHECKPOINT_SECONDS: "1", A2A_LOG_LEVEL: "silent" },
});

const FACTS = sql`security_audit_events`;
const at = ({ organizationId }, which) =>
  sql`organization_id = ${organizationId} and sequence ${sql.raw(which)}`;
const edit = (trail, change, which = "= 4") =>
  sql`update ${FACTS} set ${sql.raw(change)} where ${at(trail, which)}`;
const remove = (trail, which) => sql`delete from ${FACTS} where ${at(trail, which)}`;
const dropCheckpoints = ({ organizationId }) =>
  sql`delete from audit_checkpoints where organization_id = ${organizationId}`;
const mendHead = ({ organizationId }) => sql`
  update audit_chains set (position, hash) = (
    select sequence, hash from ${FACTS} where organization_id = ${organizationId} order by sequence desc limit 1)
  where id = ${organizationId}`;

/** Edits the fourth fact, and recomputes every hash so that the chain holds together again. */
async function rewrite(trail) {
  await asOwner(edit(trail, "action = 'team.deleted'"));
  const { value: facts } = await readChain(trail.organizationId, { upTo: 100 }).next();
  let last = START;
  for (const { hash: _, ...fact } of facts) {
    last = chainOnto(last, fact, fact.createdAt);
    await asOwner(
      edit(trail, `hash = '${last.hash}', previous_hash = '${last.previousHash}'`, `= ${last.position}`),
    );
  }
  await asOwner(mendHead(trail));
}

function saved(content) {
  const file = path.join(bay.config.dataDir, "..", newId());
  writeFileSync(file, content);
  return file;
}

describe("writing", () => {
  test("a fact is rolled back with its change, and leaves no gap", async () => {
    const trail = await newTrail();
    const failing = transaction(async (tx) => {
      await recordAuditEvent(tx, trail, { action: "audit.exported", format: "csv" });
      tx.beforeCommit(() => Promise.reject(new Error("no room")));
    });
    await expect(failing).rejects.toThrow("no room");
    await recordTeams(trail, ["NUL \0 and half \ud83d a pair"]);
    expect(await verifyAuditTrail(trail)).toEqual({ facts: 7, signed: 0 });
  });

  test("writers that take chains and other locks in any order keep every chain whole", async () => {
    const trails = [await newTrail(), await newTrail()];
    const write = (_, turn) =>
      transaction(async (tx) => {
        if (turn % 3 === 0) await lockKey(tx, "a row");
        for (const trail of turn % 2 ? trails : trails.toReversed())
          await recordAuditEvent(tx, trail, { action: "audit.exported", format: "csv" });
        if (turn % 3 === 1) await lockKey(tx, "a row");
      }).then(() => turn % 5 || signCheckpoint(trails[0]).then(() => verifyAuditTrail(trails[0])));
    await Promise.all(Array.from({ length: 30 }, write));
    for (const trail of trails) expect(await verifyAuditTrail(trail)).toMatchObject({ facts: 36 });
  });

  test("the worker signs what is new, with a key that is stored encrypted", async () => {
    const trail = await newTrail();
    const worker = await new Worker([checkpointLoop]).start();
    onTestFinished(() => worker.stop());
    const signedAfterAWhile = async () => (await moveClock(SECOND), (await verifyAuditTrail(trail)).signed);
    expect(await signedAfterAWhile()).toBe(6);
    await recordTeams(trail, ["Seven"]);
    expect(await signedAfterAWhile()).toBe(7);
    expect(await db().query(sql`select ciphertext from service_keys`)).toEqual([
      { ciphertext: expect.stringMatching(/^ey[\w-]+\.(\.[\w-]+){3}$/) },
    ]);
  });
});

describe("past the triggers, verification finds", () => {
  test.each([
    `details_json = details_json || '{"name": "Other"}'`,
    `names_json = '{"actor": "Someone else"}'`,
    "action = 'team.deleted'",
    "actor_type = 'agent'",
    "created_at = created_at - interval '1 millisecond'",
    "event_key = event_key || '.'",
    ...["id", "actor_user_id", "actor_token_id", "target_id", "agent_id", "task_id"].map(
      (id) => `${id} = gen_random_uuid()`,
    ),
  ])("an edit: %s", async (change) => {
    const trail = await newTrail();
    await asOwner(edit(trail, change));
    await expect(verifyAuditTrail(trail)).rejects.toThrow("position 4: this event was edited");
  });

  test.each([
    ["a removed fact", (trail) => [remove(trail, "= 4")], "position 4: this event was removed"],
    [
      "a removed last fact",
      (trail) => [remove(trail, "= 6")],
      "position 6: the events from here on were cut off",
    ],
    [
      "an emptied trail",
      (trail) => [remove(trail, "> 0")],
      "position 1: the events from here on were cut off",
    ],
    [
      "a removed fact whose gap was closed",
      (trail) => [remove(trail, "= 5"), edit(trail, "sequence = 5", "= 6"), mendHead(trail)],
      "position 5: this event was moved here",
    ],
    [
      "two facts that changed places",
      (trail) => [
        edit(trail, "sequence = 0", "= 3"),
        edit(trail, "sequence = 3", "= 4"),
        edit(trail, "sequence = 4", "= 0"),
      ],
      "position 3: this event was moved here",
    ],
  ])("%s", async (_, meddle, message) => {
    const trail = await newTrail();
    await asOwner(...meddle(trail));
    await expect(verifyAuditTrail(trail)).rejects.toThrow(message);
  });

  test("a recomputed chain, by a stored checkpoint or else by a kept one", async () => {
    const trail = await newTrail();
    const { signature: checkpoint } = await signCheckpoint(trail);
    await rewrite(trail);
    await expect(verifyAuditTrail(trail)).rejects.toThrow("the chain was recomputed");
    await asOwner(dropCheckpoints(trail));
    await expect(verifyAuditTrail(trail, { checkpoint })).rejects.toThrow("the chain was recomputed");
  });

  test("a tail that was cut off with its checkpoints, given an earlier one, also once the chain has grown again", async () => {
    const trail = await newTrail();
    const { signature: checkpoint } = await signCheckpoint(trail);
    await asOwner(remove(trail, "> 4"), mendHead(trail), dropCheckpoints(trail));
    expect(await verifyAuditTrail(trail)).toEqual({ facts: 4, signed: 0 });
    await expect(verifyAuditTrail(trail, { checkpoint })).rejects.toThrow(
      "position 5: the events from here on were cut off",
    );
    await recordTeams(trail, ["Five", "Six", "Seven"]);
    await expect(verifyAuditTrail(trail, { checkpoint })).rejects.toThrow(
      "not those that a checkpoint signed",
    );
  });

  test("a checkpoint of another organization, or under another key", async () => {
    const [trail, other] = [await newTrail(), await newTrail()];
    const { signature } = await signCheckpoint(other);
    await expect(verifyAuditTrail(trail, { checkpoint: signature })).rejects.toThrow(
      "belongs to another organization",
    );
    await asOwner(sql`insert into audit_checkpoints values (${trail.organizationId}, 6, ${signature})`);
    await expect(verifyAuditTrail(trail)).rejects.toThrow("its checkpoint is forged");
    const key = generateKeyPairSync("ed25519").publicKey;
    await expect(verifyAuditTrail(other, { key })).rejects.toThrow("signed with another key");
  });
});

describe("an export", () => {
  const check = async (text, evidence) =>
    verifyExport(readJsonLines(saved(text)), {
      key: createPublicKey(await getAuditKey(bay.admin)),
      ...evidence,
    });

  test("of many batches has every fact once, and ends with its own", async () => {
    const trail = await newTrail();
    await recordTeams(trail, Array.from({ length: 1200 }, String));
    expect(await check(await exported(trail))).toMatchObject({ facts: 1207, filter: null });
    const rows = (await exported(trail, { format: "csv" })).trimEnd().split("\r\n").slice(1);
    expect(rows.map((row) => parseInt(row))).toEqual(Array.from({ length: 1208 }, (_, index) => index + 1));
    expect(rows.at(-1)).toContain("audit.exported");
  });

  test("holds facts that hash as the manual says", async () => {
    const { hash, ...fact } = JSON.parse((await exported(await newTrail())).split("\n")[5]);
    const keys = [fact, fact.details, fact.names].flatMap(Object.keys).sort();
    expect(createHash("sha256").update(JSON.stringify(fact, keys)).digest("hex")).toBe(hash);
  });

  test.each([
    [
      "edited",
      (lines) => lines.with(4, lines[4].replace("Four", "Fore")),
      "position 4: this event was edited",
    ],
    [
      "added to",
      (lines) => lines.with(4, lines[4].replace("{", '{"note":1,')),
      "position 4: this event was edited",
    ],
    ["short of a fact", (lines) => lines.toSpliced(4, 1), "position 4: this event was removed"],
    [
      "reordered",
      (lines) => lines.toSpliced(3, 2, lines[4], lines[3]),
      "position 3: this event was removed or moved",
    ],
    ["short of its last fact", (lines) => lines.toSpliced(7, 1), "cut off"],
    ["cut short", (lines) => lines.slice(0, 6), "was cut short"],
    [
      "passed off as filtered",
      (lines) => lines.with(0, lines[0].replace('"filter":null', '"filter":{}')),
      "changed after it was signed",
    ],
  ])("fails when it is %s", async (_, meddle, message) => {
    const lines = (await exported(await newTrail())).split("\n");
    await expect(check(meddle(lines).join("\n"))).rejects.toThrow(message);
  });

  test("that is filtered is signed as it stands", async () => {
    const filter = { action: "team.created" };
    const text = await exported(await newTrail(), filter);
    expect(await check(text)).toMatchObject({ facts: 4, filter });
    const shortened = text.split("\n").toSpliced(2, 1).join("\n").replace('"facts":4', '"facts":3');
    await expect(check(shortened)).rejects.toThrow("changed after it was signed");
  });

  test("of a broken chain is given unsigned, and no checkpoint is signed", async () => {
    const trail = await newTrail();
    await asOwner(edit(trail, "actor_type = 'agent'"));
    const lines = (await exported(trail))
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    const problem = expect.stringContaining("position 4");
    expect([lines[0], lines.at(-1)]).toMatchObject([{ problem }, { facts: 7, signature: null }]);
    expect(await getAuditChain(trail)).toEqual({ facts: 7, checkpoint: null, problem });
  });

  test("its key and a checkpoint still verify after an editor on Windows has saved them", async () => {
    const trail = await newTrail();
    const resaved = (text) => `\uFEFF${text}\n\n`.replaceAll("\n", " \r\n");
    const checkpoint = await readCheckpointFile(
      saved(resaved(JSON.stringify(await signCheckpoint(trail), null, 2))),
    );
    const key = await readKeyFile(saved(resaved(await getAuditKey(trail))));
    expect(await check(resaved(await exported(trail)), { key, checkpoint })).toMatchObject({ facts: 7 });
  });

  test("is not confused with another file or key", async () => {
    const trail = await newTrail();
    const text = await exported(trail);
    await expect(check(await exported(trail, { format: "csv" }))).rejects.toThrow("line 1 is not JSON");
    await expect(check(Buffer.from(`\uFEFF${text}`, "utf16le"))).rejects.toThrow("is not UTF-8");
    const altered = JSON.stringify({ ...(await signCheckpoint(trail)), position: 99 });
    await expect(readCheckpointFile(saved(altered))).rejects.toThrow("not the one that was signed");
    await expect(readKeyFile(saved(text))).rejects.toThrow("is not an Ed25519 public key");
    await expect(check(text, { key: generateKeyPairSync("ed25519").publicKey })).rejects.toThrow(
      "not signed with this key",
    );
  });
});

describe("a lost signing key", () => {
  const loseKey = () => void (bay.config.vaultKeys = [randomBytes(32)]);
  const replace = async ({ slug }) => (await replaceSigningKey()).find((takeover) => takeover.slug === slug);
  async function signedTrail() {
    const trail = await newTrail();
    const { signature: checkpoint } = await signCheckpoint(trail);
    return { trail, kept: { checkpoint, checkpointKey: createPublicKey(await getAuditKey(trail)) } };
  }

  test("is replaced, more than once, after which signing, exports, rotation and verification work", async () => {
    const { trail, kept } = await signedTrail();
    for (const position of [7, 8]) {
      loseKey();
      await expect(signCheckpoint(trail)).rejects.toThrow("no longer has");
      expect(await replace(trail)).toMatchObject({ refusal: null });
      expect(await verifyAuditTrail(trail, kept)).toMatchObject({ signed: position, takeover: { position } });
    }
    expect(await getAuditChain(trail)).toMatchObject({ problem: null });
    const [text, key] = [await exported(trail), createPublicKey(await getAuditKey(trail))];
    expect(text).toContain("audit.key_replaced");
    expect(await verifyExport(readJsonLines(saved(text)), { key, ...kept })).toMatchObject({ facts: 9 });
    expect(await rotateKeys()).toMatchObject({ left: [] });

    await rewrite(trail);
    await expect(verifyAuditTrail(trail)).rejects.toThrow("the chain was recomputed");
  });

  test("is not replaced from a shell that has no vault key, and a good key is never replaced", async () => {
    const { dataDir, vaultKeys } = bay.config;
    const key = await getAuditKey(bay.admin);
    Object.assign(bay.config, { dataDir: path.join(dataDir, "elsewhere"), vaultKeys: [] });
    await expect(replaceSigningKey()).rejects.toThrow("has no vault key");
    Object.assign(bay.config, { dataDir, vaultKeys });
    await replaceSigningKey().catch(() => null);
    expect(await getAuditKey(bay.admin)).toBe(key);
  });

  test("is no way to get a rewritten chain signed, and without its checkpoints a kept one still tells", async () => {
    const { trail, kept } = await signedTrail();
    await rewrite(trail);
    loseKey();
    expect((await replace(trail)).refusal).toContain("the chain was recomputed");
    await expect(verifyAuditTrail(trail)).rejects.toThrow("the chain was recomputed");
    await asOwner(dropCheckpoints(trail));
    await expect(verifyAuditTrail(trail, kept)).rejects.toThrow("the chain was recomputed");
  });

  test("cannot be feigned by the owner of the database", async () => {
    const { trail } = await signedTrail();
    const { organizationId } = trail;
    await transaction((tx) =>
      recordAuditEvent(tx, trail, { action: "audit.key_replaced", publicKey: "theirs" }),
    );
    await rewrite(trail);
    const { value: facts } = await readChain(organizationId, { after: 5, upTo: 7 }).next();
    const { privateKey } = generateKeyPairSync("ed25519");
    await asOwner(dropCheckpoints(trail));
    for (const { position, hash } of facts) {
      const forged = await sign(
        "taskbay-checkpoint",
        { organizationId, position, hash, newKey: true },
        privateKey,
      );
      await asOwner(sql`insert into audit_checkpoints values (${organizationId}, ${position}, ${forged})`);
    }
    await expect(signCheckpoint(trail)).rejects.toThrow("its checkpoint is forged");
    await expect(verifyAuditTrail(trail)).rejects.toThrow("position 6: its checkpoint is forged");
  });
});

import { readdirSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { backdate, newMember } from "@/e2e/support/members";
import { nameObject } from "@/e2e/support/objects";
import { collectObjects } from "@/lib/operations/collection/objects";
import { keepObjectsInPlace } from "@/lib/operations/referenced-objects";
import { snapshot, sql, transaction } from "../db";
import { sha256 } from "../ids";
import { putObject } from "./index";

const BYTES = Buffer.from("region,total\n");
const DIGEST = sha256(BYTES);
const bay = openInProcess({ worker: false });
let acme;
beforeEach(async () => void (acme = (await newMember("admin")).organizationId));
const files = () => readdirSync(path.join(bay.config.objectDir, acme));
const endGrace = () => backdate("stored_objects", "check_at", sql`organization_id = ${acme}`);
const collect = () => endGrace().then(() => collectObjects(acme));

test("collection passes over an object that an open transaction is naming", async () => {
  await putObject(acme, BYTES);
  await endGrace();
  await transaction(async (tx) => {
    await nameObject(tx, acme, DIGEST);
    await collectObjects(acme);
  });
  await collect();
  expect(files()).toEqual([DIGEST]);
});

test("collection stays off while a backup holds the objects", async () => {
  await putObject(acme, BYTES);
  await snapshot((backup) => keepObjectsInPlace(backup).then(collect));
  expect(files()).toEqual([DIGEST]);
  await collect();
  expect(files()).toEqual([]);
});

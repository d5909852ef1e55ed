import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { bearing, startGuardedAgent } from "@/e2e/support/guarded-agent";
import { openInProcess } from "@/e2e/support/in-process";
import { newMember } from "@/e2e/support/members";
import { connectAgent, testConnection } from "@/lib/agents";
import { db, sql } from "@/lib/platform/db";
import { keyRing } from "@/lib/platform/key-ring";
import { encryptSecret, decryptSecret } from "@/lib/platform/vault";
import { rotateKeys } from "./rotate-keys";

const bay = openInProcess({ worker: false });

test("rotation moves the secrets of every table and organization, and names those that it cannot open", async () => {
  const server = await startGuardedAgent({ admits: bearing("let-me-in") });
  onTestFinished(server.close);
  const admin = await newMember("admin");
  const credential = { kind: "bearer", token: "let-me-in" };
  const { agent } = await connectAgent(admin, { cardUrl: server.cardUrl, credential });
  const { ciphertext, keyId } = await encryptSecret("kept", { purpose: "test" });
  await db().query(
    sql`create table more_secrets as select ${ciphertext}::text as ciphertext, ${keyId}::text as key_id`,
  );

  const generated = await rotateKeys();
  expect(generated).toMatchObject({ oldKeyIds: [keyId], left: [] });
  const [{ bytes: second }] = await keyRing();

  const third = randomBytes(32);
  bay.config.vaultKeys = [third];
  const blind = await rotateKeys();
  expect(blind.secrets).toBe(0);
  expect(blind.left).toContainEqual({ table: "more_secrets", id: null, keyId: generated.keyId });

  bay.config.vaultKeys = [third, second];
  expect(await rotateKeys()).toMatchObject({ secrets: generated.secrets, left: [] });
  bay.config.vaultKeys = [third];
  expect((await testConnection(admin, agent.id)).outcome).toBe("accepted");
  const [row] = await db().query(sql`select ciphertext from more_secrets`);
  expect(await decryptSecret(row.ciphertext, { purpose: "test" })).toBe("kept");

  const facts = await db().query(sql`
    select from security_audit_events
    where organization_id = ${admin.organizationId} and action = 'vault.rotated'`);
  expect(facts).toHaveLength(2);
});

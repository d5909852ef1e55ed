import { generateKeyPairSync } from "node:crypto";
import { verifySeals } from "@/lib/approvals";
import { isSigningKeyLost } from "@/lib/audit";
import { checkStoredChain } from "@/lib/audit/verify-store";
import { sql, type Tx } from "@/lib/platform/db";
import { hasCode } from "@/lib/platform/errors";
import { runtime, setRuntime } from "@/lib/platform/runtime";

/** What `taskbay audit verify` would find wrong in any organization, were the transaction to commit. */
export function checkAuditTrails(tx: Tx): Promise<string[]> {
  return withDbInTransaction(tx, async () => {
    // Without the vault's key no signature can be checked. With a throwaway key, everything but the signatures still is.
    const standIn = (await isSigningKeyLost()) ? generateKeyPairSync("ed25519").publicKey : undefined;
    const problems = [];
    const organizations = sql<{ id: string; slug: string }>`select id, slug from organizations order by id`;
    for (const { id, slug } of await tx.query(organizations)) {
      try {
        const { head, doubt } = await checkStoredChain(id, { key: standIn });
        if (doubt && !standIn) throw doubt;
        await verifySeals(id, head.position);
      } catch (error) {
        if (!hasCode(error, "archive_damaged")) throw error;
        problems.push(`In the organization "${slug}": ${error.message}`);
      }
    }
    return problems;
  });
}

/** Makes `db()` a part of the transaction for a while. Only for a process that does nothing else, as a restore's. */
async function withDbInTransaction<T>({ em }: Tx, read: () => Promise<T>): Promise<T> {
  const usual = runtime();
  const orm = Object.create(usual.database.orm, { em: { value: { fork: () => em } } });
  setRuntime({ ...usual, database: { ...usual.database, orm } });
  return read().finally(() => setRuntime(usual));
}

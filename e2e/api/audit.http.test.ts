import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { getAuditKey } from "@/lib/operations/audit";
import { sql } from "@/lib/platform/db";
import { asOwner, newTrail } from "../support/audit";
import { runTaskbay } from "../support/command";
import { openInProcess } from "../support/in-process";

const bay = openInProcess({ worker: false });

test("`taskbay audit verify` exits with 0 when intact and 1 when not", async () => {
  const trail = await newTrail();
  const settings = { A2A_DATA_DIR: bay.config.dataDir, A2A_DATABASE_URL: bay.config.databaseUrl };
  const audit = (...args) => runTaskbay(["audit", ...args, "--org", trail.slug], settings);
  const file = path.join(bay.config.dataDir, "trail.jsonl");
  expect(await audit("export", "--output", file)).toMatchObject({ status: 0 });
  const intact = { status: 0, stdout: expect.stringContaining("intact. Events: 7.") };
  const key = path.join(bay.config.dataDir, "key.pem");
  writeFileSync(key, await getAuditKey(trail));
  expect(
    await Promise.all([audit("verify"), runTaskbay(["audit", "verify", "--export", file, "--key", key])]),
  ).toMatchObject([intact, intact]);

  await asOwner(
    sql`delete from security_audit_events where organization_id = ${trail.organizationId} and sequence = 4`,
  );
  expect(await audit("verify")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("position 4"),
  });
});

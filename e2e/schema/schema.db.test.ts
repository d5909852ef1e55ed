import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { db, sql, transaction } from "@/lib/platform/db";
import { schemaDrift } from "@/lib/platform/db/drift";
import { migrate } from "@/lib/platform/db/migrate";
import { newId } from "@/lib/platform/ids";
import { migrations } from "@/migrations";

const context = openInProcess({ worker: false });
const run = (statement) => db().query(sql.raw(statement));
const drift = () => schemaDrift(context.taskbay.database);

describe("the database itself", () => {
  const [agentId, taskId] = [newId(), newId()];

  const change = (columns) => run(`update tasks set ${columns} where id = '${taskId}'`);

  beforeAll(async () => {
    await db().query(sql`insert into agents (id, organization_id, card_url, source, display_name)
      values (${agentId}, ${context.admin.organizationId}, 'https://agent.example', 'managed', 'Refunds')`);
    await db()
      .query(sql`insert into tasks (id, organization_id, agent_id, tenant, skill_id, projection_version)
      values (${taskId}, ${context.admin.organizationId}, ${agentId}, '', 'refund', 2)`);
    await run(`insert into task_events (id, organization_id, task_id, source, source_key, event_kind, payload_digest,
      payload_json, projection_version, received_at)
      select id, organization_id, id, 'local', '', 'task.lost', '', '{}', 2, now() from tasks`);
  });

  test("refuses to reach the ledger through a cascade", async () => {
    await expect(run("truncate tasks cascade")).rejects.toThrow("append-only");
  });

  test("takes a write to a task only with its next version", async () => {
    for (const columns of ["title = 'x'", "version = version + 2", "version = version - 1"])
      await expect(change(columns)).rejects.toThrow("version");
    await change("version = version + 1, title = 'x'");
  });

  test.each([
    "skill_id = 'other'",
    "skill_id = null",
    "tenant = 'emea'",
    "remote_task_id = '2'",
    "terminal_at = null",
  ])("refuses to change a task with %s", async (column) => {
    await change("version = version + 1, remote_task_id = '1', terminal_at = now()");
    await expect(change(`version = version + 1, ${column}`)).rejects.toThrow("never");
  });

  test("has the organization in every key between two tables that belong to one", async () => {
    const loose = await run(`
      select conname from pg_constraint c
      join pg_attribute a on a.attrelid = c.confrelid and a.attname = 'organization_id'
      where contype = 'f' and a.attnum <> all(confkey)`);
    expect(loose).toEqual([]);
  });

  test("rolls a failed transaction back without its hints", async () => {
    let hinted = false;
    const failing = transaction(async (tx) => {
      await tx.query(sql`update agents set display_name = 'changed'`);
      tx.afterCommit(() => (hinted = true));
      await tx.query(sql`delete from task_events`);
    });
    await expect(failing).rejects.toThrow();
    expect([hinted, await run("select display_name from agents")]).toEqual([
      false,
      [{ displayName: "Refunds" }],
    ]);
  });
});

describe("migrations", () => {
  async function remake() {
    const { database } = context.taskbay;
    await database.orm.migrator.down({ to: 0 });
    const left = await run(`
      select relname::text as name from pg_class where relnamespace = 'public'::regnamespace and relkind = 'r'
      union all select proname from pg_proc where pronamespace = 'public'::regnamespace`);
    return { left, applied: await migrate(database) };
  }

  test("make the schema of the entities", async () => {
    expect(await drift()).toBe("");
  });

  test("go down to nothing and up again", async () => {
    expect(await remake()).toEqual({
      left: [{ name: "agent_taskbay_migrations" }],
      applied: migrations.map(({ name }) => name),
    });
    expect(await drift()).toBe("");
  });

  test.each([
    ["alter table agents drop column problem", "problem"],
    ["alter table tasks drop constraint fk_tasks_agent_id", "fk_tasks_agent_id"],
    ["alter table tasks drop constraint uq_tasks_remote_identity", "uq_tasks_remote_identity"],
    ["alter table tasks drop constraint tasks_kind_check", "tasks_kind_check"],
    ["drop index ix_agents_due", "ix_agents_due"],
    ["drop trigger guard on tasks", "guard"],
    ["alter table tasks disable trigger guard", "guard"],
    [
      "create or replace function tasks_guard_fn() returns trigger language plpgsql as 'begin return new; end'",
      "guard",
    ],
    [
      "create or replace trigger append_only before update or delete on task_events execute function task_events_append_only_fn()",
      "TRUNCATE",
    ],
  ])("are found out of step after: %s", async (damage, mention) => {
    onTestFinished(remake);
    await run(damage);
    expect(await drift()).toContain(mention);
  });

  test("refuse a database that a newer release wrote", async () => {
    await run("insert into agent_taskbay_migrations (name) values ('Migration9999_Future')");
    await expect(migrate(context.taskbay.database)).rejects.toThrow(/newer Taskbay.*Migration9999_Future/);
  });
});

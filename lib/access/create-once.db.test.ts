import { beforeAll, expect, test } from "vitest";
import { newMember, OIDC, tokenOf } from "@/e2e/support/members";
import { refusal } from "@/e2e/support/tasks";
import { openWithTeams } from "@/e2e/support/team";
import { policyInputSchema, savePolicy } from "@/lib/approvals";
import { createChannel } from "@/lib/notifications";
import { rotateKeys } from "@/lib/operations/rotate-keys";
import { saveEscalationPolicy } from "@/lib/ownership";
import { deleteObsoleteRows } from "@/lib/platform/collection";
import { db, sql } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { createTeam, createToken, invite, listTokens, EXPIRED_ACCESS_ROWS } from ".";

const bay = openWithTeams();
let admin;
beforeAll(async () => {
  admin = await newMember("admin", bay.admin.organizationId);
  bay.config.oidc = OIDC;
});

const token = (actor, key, name = "Nightly") =>
  createToken(actor, actor.membershipId, { name, scopes: ["read"], expiresInDays: 30 }, key);
const member = () => newMember("viewer", bay.admin.organizationId);
const count = async (table) => (await db().query(sql`select from ${sql.table(table)}`)).length;

test.each([
  ["api_tokens", (key) => token(admin, key), /taskbay_[\w-]+/],
  [
    "invitations",
    (key) => invite(admin, { role: "viewer", note: "", expiresInDays: 1 }, key),
    /(?<=join\/)[\w-]+/,
  ],
  [
    "notification_channels",
    (key) => createChannel(admin, { name: "Ops", format: "webhook", url: "https://hooks.example/in" }, key),
    /whsec_[^"]+/,
  ],
])(
  "a repeated attempt makes one row of %s, and gets its secret, which no row shows",
  async (table, create, secret) => {
    const [key, before] = [newId(), await count(table)];
    const [first, ...repeats] = await Promise.all([create(key), create(key), create(key)]);
    expect(repeats).toEqual([first, first]);
    expect(await count(table)).toBe(before + 1);
    const [shown] = secret.exec(JSON.stringify(first));
    expect(JSON.stringify(await db().query(sql`select * from kept_answers`))).not.toContain(shown);
  },
);

test("a repeated team or escalation policy is the first one, and no conflict with it", async () => {
  const team = await createTeam(admin, "Night shift", "team");
  expect(await createTeam(admin, "Night shift", "team")).toEqual(team);
  const input = { cause: "unclaimed", steps: [{ afterSeconds: 600, targetType: "team", targetId: team.id }] };
  const policy = await saveEscalationPolicy(admin, input, undefined, "escalation");
  expect(await saveEscalationPolicy(admin, input, undefined, "escalation")).toEqual(policy);
});

test("a repeated approval policy is made once", async () => {
  const save = () =>
    savePolicy(admin, policyInputSchema.parse({ name: "Two", requiredApprovals: 2 }), undefined, "policy");
  expect(await save()).toEqual(await save());
  expect(await count("approval_policies")).toBe(1);
});

test("a key gives nothing to another member, to a token, or for other content", async () => {
  const [ana, ben] = [await member(), await member()];
  const first = await token(ana, "one");
  expect((await token(ben, "one")).token).not.toBe(first.token);
  expect(await refusal(token((await tokenOf(ana)).actor, "one"))).toBe("forbidden");
  expect(await refusal(token(ana, "one", "Weekly"))).toBe("idempotency_conflict");
});

test("an answer outlives a change of the vault's key, and is gone after a day", async () => {
  const ana = await member();
  const first = await token(ana, "one");
  expect((await rotateKeys()).left).toEqual([]);
  expect(await token(ana, "one")).toEqual(first);

  const age = () => db().query(sql`update kept_answers set expires_at = expires_at - interval '25 hours'`);
  await age();
  expect((await token(ana, "one")).token).not.toBe(first.token);
  expect((await listTokens(ana, { limit: 9 })).items).toHaveLength(2);
  await age();
  for (const spent of EXPIRED_ACCESS_ROWS) await deleteObsoleteRows(spent);
  expect(await count("kept_answers")).toBe(0);
});

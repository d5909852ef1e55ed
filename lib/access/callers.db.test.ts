import { beforeAll, describe, expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { backdate, bearer, cookies, ISSUER, newMember, OIDC, signedIn, tokenOf } from "@/e2e/support/members";
import { refusal } from "@/e2e/support/tasks";
import { collectRows } from "@/lib/operations/collection/job";
import { db, sql } from "@/lib/platform/db";
import { sha256 } from "@/lib/platform/ids";
import * as access from "./index";

const bay = openInProcess({
  worker: false,
  settings: { A2A_RATE_LIMIT_READS: "2", A2A_RATE_LIMIT_WRITES: "1", A2A_RATE_LIMIT_ANONYMOUS: "1" },
});
const PAGE = { limit: 50 };

const works = async ({ headers }) => (await access.findPerson(headers)) !== null;
const dump = async (table) => JSON.stringify(await db().query(sql`select * from ${sql.table(table)}`));

test.each(["Bearer taskbay_unknown", "Bearer", "", "Basic dTpw"])(
  "without sign-in, the Authorization header %j is refused and never becomes the local administrator",
  async (authorization) => {
    expect(await refusal(access.identify(new Headers({ authorization })))).toBe("unauthenticated");
  },
);

test("without sign-in, no token lapses", async () => {
  const member = await newMember("viewer");
  const token = await tokenOf(member);
  await backdate("users", "created_at", sql`id = ${member.userId}`, "1 year");
  expect(await works(token)).toBe(true);
});

describe("with sign-in", () => {
  beforeAll(() => void (bay.config.oidc = OIDC));

  describe("signing in", () => {
    const intent = { next: "/join/invitation-secret", organization: "local" };

    test("an attempt is stored unreadably, and gives its intent once", async () => {
      await access.beginAttempt("first-state", intent);
      expect(await dump("login_attempts")).not.toMatch(/first-state|invitation-secret/);
      expect(await access.consumeAttempt("other-state")).toBeNull();
      const answers = await Promise.all([1, 2, 3].map(() => access.consumeAttempt("first-state")));
      expect(answers.filter(Boolean)).toEqual([intent]);
    });

    test("an attempt that has run out gives nothing, and the next one clears it away", async () => {
      await access.beginAttempt("old-state", intent);
      await backdate("login_attempts", "expires_at", sql`true`);
      expect(await access.consumeAttempt("old-state")).toBeNull();
      await access.beginAttempt("new-state", intent);
      expect(await dump("login_attempts")).not.toContain(sha256("old-state"));
    });

    test("a person is their exact issuer and subject, whatever their name and address", async () => {
      const visitor = { issuer: ISSUER, subject: "abc", name: "Same", email: "same@example.com" };
      const userOf = async (changes) =>
        (await signedIn(null, { visitor: { ...visitor, ...changes } })).userId;
      const users = [];
      for (const changes of [{}, { subject: "ABC" }, { subject: "abc " }, { issuer: `${ISSUER}/` }])
        users.push(await userOf(changes));
      expect(new Set(users).size).toBe(4);
      expect(await userOf({ name: "Renamed", email: "new@example.com" })).toBe(users[0]);
    });

    test("a name that the provider gives is shown tidily, and one that it leaves out is kept", async () => {
      const member = await newMember("viewer");
      await signedIn(member, { visitor: { name: " Night\n shift " } });
      expect(await access.identify((await signedIn(member)).headers)).toMatchObject({ name: "Night shift" });
    });

    test("a sign-in is stored as a hash, and ends at a time that no use moves", async () => {
      const session = await signedIn(await newMember("viewer"));
      const theirs = sql`token_hash = ${sha256(session.secret)}`;
      expect(await works(session)).toBe(true);
      await access.countRequest({ method: "GET", headers: session.headers, address: "127.0.0.1" });
      await signedIn({ userId: session.userId });
      expect(await dump("user_sessions")).not.toContain(session.secret);
      const [row] = await db().query(sql`select * from user_sessions where ${theirs}`);
      expect((row.expiresAt - row.createdAt) / 3_600_000).toBeCloseTo(12, 5);
      await backdate("user_sessions", "expires_at", theirs);
      expect(await works(session)).toBe(false);
    });

    test("signing out ends that sign-in and no other", async () => {
      const member = await newMember("viewer");
      const [phone, desk] = [await signedIn(member), await signedIn(member)];
      await access.signOut(phone.secret);
      expect([await works(phone), await works(desk)]).toEqual([false, true]);
    });

    test("a disabled user has no sign-in and no token, and cannot sign in", async () => {
      const member = await newMember("admin");
      const [session, token] = [await signedIn(member), await tokenOf(member)];
      await db().query(sql`update users set enabled = false where id = ${member.userId}`);
      expect([await works(session), await works(token)]).toEqual([false, false]);
      expect(await refusal(signedIn(member))).toBe("forbidden");
    });

    test("a bad token is not rescued by a good cookie, and neither secret works as the other", async () => {
      const member = await newMember("admin");
      const [{ headers, secret }, { token }] = [await signedIn(member), await tokenOf(member)];
      headers.set("authorization", "Bearer taskbay_unknown");
      for (const wrong of [headers, bearer(secret), cookies({ session: token })])
        expect(await works({ headers: wrong })).toBe(false);
    });
  });

  describe("tokens", () => {
    test("the secret is shown once, and stored nowhere", async () => {
      const member = await newMember("operator");
      const typed = { name: " Nightly ", scopes: ["Operate", " read", "operate"] };
      const { token, ...view } = await access.createToken(
        member,
        member.membershipId,
        access.newTokenSchema.parse(typed),
      );
      expect(access.tokenSchema.parse(view)).toMatchObject({ name: "Nightly", scopes: ["read", "operate"] });
      expect((await access.listTokens(member, PAGE)).items).toEqual([view]);
      expect((await dump("api_tokens")) + (await dump("security_audit_events"))).not.toContain(token);
      expect(await works({ headers: new Headers({ authorization: `bearer  ${token}` }) })).toBe(true);
    });

    test("a token ends when it expires, is revoked, or its member is removed, even if they return", async () => {
      const admin = await newMember("admin");
      const member = await newMember("operator", admin.organizationId);
      const tokens = [await tokenOf(member), await tokenOf(member), await tokenOf(member)];
      await backdate("api_tokens", "expires_at", sql`id = ${tokens[0].id}`);
      await access.revokeToken(member, tokens[1].id);
      expect(await Promise.all(tokens.map(works))).toEqual([false, false, true]);
      await access.removeMember(admin, member.membershipId);
      const shell = { type: "system", organizationId: admin.organizationId };
      await access.addMember(shell, {
        issuer: ISSUER,
        subject: member.userId,
        name: "operator",
        role: "operator",
      });
      expect(await works(tokens[2])).toBe(false);
    });

    test("a token lapses while its member stays away, and works again when they sign in", async () => {
      const member = await newMember("operator");
      const token = await tokenOf(member);
      const away = (time) => backdate("users", "last_sign_in_at", sql`id = ${member.userId}`, time);
      await away("29 days");
      expect(await works(token)).toBe(true);
      await away("31 days");
      expect(await works(token)).toBe(false);
      expect((await access.listTokens(member, PAGE)).items).toMatchObject([{ lapsed: true }]);
      await signedIn(member);
      expect(await works(token)).toBe(true);
    });

    test("a service account's token does not lapse, although it never signs in", async () => {
      const admin = await newMember("admin");
      const { id, userId } = await access.addServiceAccount(admin, { name: "Importer", role: "operator" });
      const { token } = await access.createToken(admin, id, {
        name: "Script",
        scopes: ["read"],
        expiresInDays: 90,
      });
      await backdate("users", "created_at", sql`id in (${userId}, ${admin.userId})`, "1 year");
      expect(await works({ headers: bearer(token) })).toBe(true);
      expect((await access.listTokens(admin, PAGE)).items).toMatchObject([{ lapsed: false }]);
    });

    test("administering takes both the scope and the member's present role", async () => {
      const admin = await newMember("admin");
      const second = await newMember("admin", admin.organizationId);
      const [full, narrow] = [await tokenOf(second), await tokenOf(second, ["read", "operate", "decide"])];
      const list = async ({ headers }) => refusal(access.listMembers(await access.identify(headers), PAGE));
      expect([await list(full), await list(narrow)]).toEqual(["accepted", "forbidden"]);
      await access.setRole(admin, second.membershipId, "operator");
      expect(await list(full)).toBe("forbidden");
    });

    test("no token makes a token, and no administrator makes one for someone else", async () => {
      const admin = await newMember("admin");
      const member = await newMember("viewer", admin.organizationId);
      expect(await refusal(tokenOf((await tokenOf(admin)).actor))).toBe("forbidden");
      const input = { name: "Script", scopes: ["read"], expiresInDays: 1 };
      expect(await refusal(access.createToken(admin, member.membershipId, input))).toBe("forbidden");
    });

    test("a token is revoked by itself, its member or their administrator, and by nobody else", async () => {
      const admin = await newMember("admin");
      const [member, colleague] = [
        await newMember("operator", admin.organizationId),
        await newMember("operator", admin.organizationId),
      ];
      const [first, second] = [await tokenOf(member, ["read"]), await tokenOf(member)];
      expect((await access.listTokens(colleague, PAGE)).items).toEqual([]);
      for (const other of [colleague, await newMember("admin")])
        expect(await refusal(access.revokeToken(other, first.id))).toBe("not_found");
      expect(await refusal(access.revokeToken(first.actor, second.id))).toBe("forbidden");
      await access.revokeToken(first.actor, first.id);
      await access.revokeToken(admin, second.id);
      expect([await works(first), await works(second)]).toEqual([false, false]);
    });
  });

  describe("rate limits", () => {
    /** The addresses are only counted, never dialled. */
    const refused = async (headers, { method = "GET", address = "192.0.2.1" } = {}) =>
      (await access.countRequest({ method, headers, address })) !== null;

    test("requests at once are counted exactly, reads apart from writes, and afresh after the minute", async () => {
      const { headers } = await signedIn(await newMember("viewer"));
      const arrival = { method: "GET", headers, address: "192.0.2.1" };
      const waits = await Promise.all([1, 2, 3, 4, 5].map(() => access.countRequest(arrival)));
      expect(waits.filter((seconds) => seconds >= 1 && seconds <= 60)).toHaveLength(3);
      expect([await refused(headers, { method: "POST" }), await refused(headers, { method: "PUT" })]).toEqual(
        [false, true],
      );
      await backdate("security_rate_buckets", "expires_at", sql`true`);
      expect(await refused(headers)).toBe(false);
      await collectRows();
      expect(await db().query(sql`select count from security_rate_buckets`)).toEqual([{ count: 1 }]);
    });

    test("a busy token locks out neither its member nor their other tokens", async () => {
      const member = await newMember("operator");
      const [busy, other, session] = [await tokenOf(member), await tokenOf(member), await signedIn(member)];
      const outcomes = [];
      for (const { headers } of [busy, busy, other, session])
        outcomes.push(await refused(headers, { method: "POST" }));
      expect(outcomes).toEqual([false, true, false, false]);
      expect(
        (await access.listTokens(member, PAGE)).items.map(({ lastUsedAt }) => typeof lastUsedAt),
      ).toEqual(["string", "string"]);
    });

    test("made-up proofs share their address's allowance, and lock out nobody who has signed in before", async () => {
      const session = await signedIn(await newMember("viewer"));
      expect(await refused(new Headers())).toBe(false);
      for (const madeUp of [
        bearer("taskbay_unknown"),
        cookies({ session: "x" }),
        cookies({ browser: session.userId }),
      ])
        expect(await refused(madeUp)).toBe(true);
      expect(await refused(session.headers)).toBe(false);
      expect(await refused(cookies({ browser: await access.returningBrowserCookie(session.userId) }))).toBe(
        false,
      );
      expect(await refused(new Headers(), { address: "192.0.2.2" })).toBe(false);
    });
  });
});

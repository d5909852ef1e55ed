import { beforeAll, expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { identityOf, ISSUER, newMember, OIDC, signedIn, tokenOf } from "@/e2e/support/members";
import { refusal } from "@/e2e/support/tasks";
import { listAuditEvents } from "@/lib/operations/audit";
import { systemActor } from "@/lib/platform/actor";
import * as access from "./index";
import { LOCAL_IDENTITY } from "./local";

const bay = openInProcess({ worker: false });
beforeAll(() => void (bay.config.oidc = OIDC));

const setEnabled = (identity, enabled) =>
  access.setUserEnabled(systemActor(bay.admin.organizationId), identity, enabled);
const works = async ({ headers }) => (await access.findPerson(headers)) !== null;

async function trailOf(admin) {
  const { items } = await listAuditEvents(admin, { limit: 50 });
  return items.filter(({ action }) => action.startsWith("user.")).map(({ summary }) => summary);
}

test("a disabled person is out of every organization, and returns with their roles but none of their secrets", async () => {
  const [here, there] = [await newMember("admin"), await newMember("admin")];
  const ada = await newMember("admin", here.organizationId, "Ada");
  await access.addMember(systemActor(there.organizationId), {
    ...identityOf(ada),
    name: "Ada",
    role: "viewer",
  });
  const [session, token] = [await signedIn(ada), await tokenOf(ada)];
  await access.invite(ada, access.newInvitationSchema.parse({ role: "admin" }));

  for (let run = 0; run < 2; run++) expect(await setEnabled(identityOf(ada), false)).toBe("Ada");
  // The last two stand for requests that were waiting for the lock.
  for (const attempt of [signedIn, tokenOf, (who) => access.createTeam(who, "Late")])
    expect(await refusal(attempt(ada))).toBe("forbidden");
  expect(await access.getMe(ada)).toMatchObject({ disabled: true });

  await setEnabled(identityOf(ada), true);
  expect([await works(session), await works(token)]).toEqual([false, false]);
  expect((await access.listInvitations(here, { limit: 9 })).items).toEqual([]);
  expect(await access.identify((await signedIn(ada)).headers)).toMatchObject({ role: "admin" });
  for (const admin of [here, there])
    expect(await trailOf(admin)).toEqual(["enabled the account of Ada", "disabled the account of Ada"]);
});

test("someone who belongs nowhere can be disabled, in the trail of `local`", async () => {
  const visitor = { issuer: ISSUER, subject: "stranger", name: "Stranger" };
  await signedIn(null, { visitor });
  await setEnabled(visitor, false);
  expect(await refusal(signedIn(null, { visitor }))).toBe("forbidden");
  expect(await trailOf(bay.admin)).toEqual(["disabled the account of Stranger"]);
});

test("the last administrator, the local one and an unknown identity are refused", async () => {
  const admin = await newMember("admin");
  const session = await signedIn(admin);
  await expect(setEnabled(identityOf(admin), false)).rejects.toThrow(`administrator of "${admin.userId}"`);
  expect(await works(session)).toBe(true);
  expect(await refusal(setEnabled(LOCAL_IDENTITY, false))).toBe("invalid_request");
  expect(await refusal(setEnabled({ issuer: ISSUER, subject: "nobody" }, false))).toBe("not_found");
});

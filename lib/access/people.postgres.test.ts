import { expect, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { newMember, OIDC } from "@/e2e/support/members";
import { refusal } from "@/e2e/support/tasks";
import { removeMember, setRole } from "./index";

const bay = openInProcess({ worker: false });

test("of administrators who all step down at once, one stays", async () => {
  bay.config.oidc = OIDC;
  const admins = [await newMember("admin")];
  while (admins.length < 4) admins.push(await newMember("admin", admins[0].organizationId));
  const outcomes = await Promise.all(
    admins.map((admin, at) =>
      refusal(
        at % 2 ? removeMember(admin, admin.membershipId) : setRole(admin, admin.membershipId, "viewer"),
      ),
    ),
  );
  expect(outcomes.sort()).toEqual(["accepted", "accepted", "accepted", "last_administrator"]);
});

import { expect, test } from "vitest";
import { stepsOfCall } from "./call-outcome";

const decisions = [{ counts: true, reviewer: { name: "Reviewer" } }];
const APPROVED = { status: "approved", lapse: null, decisions };
const superseded = (lapse) => ({ status: "superseded", lapse, decisions: [] });

test.each([
  [APPROVED, { verdict: "approved" }, /^Not yet collected: .* 15 minutes/],
  [APPROVED, { verdict: "approved", hasKey: true }, /^Not yet collected: .* would have expired/],
  [APPROVED, { verdict: "allowed" }, /^No result: .*the outcome is unknown/],
  [APPROVED, { verdict: "allowed", result: { ok: true, ran: true } }, /^Ran: /],
  [APPROVED, { verdict: "allowed", result: { ok: false, ran: true } }, /^Ran and failed: /],
  [APPROVED, { verdict: "allowed", relayed: true, running: true }, /^Running: /],
  [APPROVED, { verdict: "allowed", relayed: true }, /^No result: .*may have run/],
  [APPROVED, { verdict: "allowed", relayed: true, result: { ok: true, ran: true } }, /^Ran: The tool server/],
  [
    APPROVED,
    { verdict: "allowed", relayed: true, result: { ok: false, ran: true } },
    /^Failed: .*answered with an error/,
  ],
  [APPROVED, { verdict: "allowed", relayed: true, result: { ok: false, ran: false } }, /^Did not run: /],
  [APPROVED, { verdict: "lapsed" }, /^Approval lapsed: /],
  [APPROVED, { verdict: "withdrawn" }, /^Withdrawn: The caller/],
  [APPROVED, { verdict: "withdrawn", takenBack: true }, /^Approval taken back: /],
  [APPROVED, { verdict: "unknown" }, /^Unknown after a restore: .*may have run/],
  [APPROVED, { verdict: "unknown", result: { ok: true, ran: true } }, /^Ran: /],
  [{ ...APPROVED, status: "rejected" }, { verdict: "rejected" }, /^Not allowed: Rejected by Reviewer/],
  [{ ...APPROVED, status: "expired" }, { verdict: "expired" }, /^Not allowed: It expired/],
  [superseded("withdrawn"), { verdict: "withdrawn" }, /^Not allowed: It was withdrawn/],
  [superseded("stricter_policy"), { verdict: "allowed" }, /^Replaced: /],
])("a request that is %j, of a call that is %j, ends with %s", (approval, call, last) => {
  const told = stepsOfCall(approval, { result: null, ...call }, !!call.takenBack).map(
    ([, title, text]) => `${title}: ${text}`,
  );
  expect(told.at(-1)).toMatch(last);
  expect(told.join(" ")).not.toMatch(/deliver|message/i);
});

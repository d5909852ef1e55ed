import { expect, test } from "vitest";
import { sharesCall } from "./compare-actions";

const call = (args, name = "refund") => ({ kind: "send_data", calls: [{ id: "1", name, args }] });

test.each([
  [call({ to: "B ", amount: "40" }), true],
  [call({ amount: 40, to: "b", note: null }), true],
  [call({ amount: 40, to: "b", note: "again" }), true],
  [call({ amount: 40 }), true],
  [call({ Amount: 40, TO: "b" }), true],
  [call({ amount: 40, to: "b" }, "mcp__billing__Refund"), true],
  [call({ amount: 20, to: "b" }), false],
  [call({ amount: 40, to: "b" }, "charge"), false],
])("%j repeats a refund of 40 to b: %s", (action, same) => {
  expect(sharesCall(call({ amount: 40, to: "b" }), action)).toBe(same);
});

test.each([
  [{ amount: [40] }, { amount: 40 }, true],
  [{ amount: "40", note: null }, { amount: 40, memo: "" }, true],
  [{ amount: "1,200.0" }, { amount: 1200 }, true],
  [{ force: 1 }, { force: true }, true],
  [{ command: ["git", "push", "--force"] }, { command: "git push --force" }, true],
  [{ target: '{"region": "eu"}' }, { target: { region: "eu", pad: null } }, true],
  [{ "target.region": "eu" }, { target: { region: "eu" } }, true],
  [{ to: ["a@x.test", "b@x.test"] }, { to: ["b@x.test", "a@x.test", "a@x.test"] }, true],
  [{ command: "git status; rm -rf data" }, { command: "git status" }, false],
  [{ command: "rm -r /build" }, { command: "rm -r ./build" }, false],
  [{ path: "/" }, { path: "." }, false],
  [{ amount: 1.5 }, { amount: 15 }, false],
  [{ from: "a", to: "b" }, { from: "b", to: "a" }, false],
  [{ id: "1234567890123456789" }, { id: "1234567890123456788" }, false],
])("%j is like %j: %s", (one, other, same) => {
  expect(sharesCall(call(one), call(other, "crm_refund"))).toBe(same);
});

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

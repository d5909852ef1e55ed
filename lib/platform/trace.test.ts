import { expect, test } from "vitest";
import { coalesce } from "./coalesce";
import { currentTrace, inTrace, readTraceparent } from "./trace";

const [TRACE, SPAN] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const HEADER = `00-${TRACE}-${SPAN}-00`;

test.each([HEADER, ` ${HEADER.toUpperCase()} `, `01-${TRACE}-${SPAN}-00-more`])(
  "%j is read as version 00",
  (header) => {
    expect(readTraceparent(header)).toEqual({ traceId: TRACE, traceparent: HEADER });
  },
);

test.each([
  undefined,
  "",
  `ff-${TRACE}-${SPAN}-00`,
  `${HEADER}-more`,
  `${HEADER}, ${HEADER}`,
  `00-${"0".repeat(32)}-${SPAN}-00`,
  `00-${TRACE}-${"0".repeat(16)}-00`,
])("%j starts a new trace", (header) => {
  expect(readTraceparent(header)).toBeNull();
  const { traceId, traceparent } = inTrace(header, {}, currentTrace);
  expect(readTraceparent(traceparent)).toEqual({ traceId, traceparent });
  expect(traceId).not.toBe(TRACE);
});

test("shared work is not put down to whoever asked for it first", async () => {
  const seen = [];
  const shared = coalesce("looking", 0, async () => void seen.push(currentTrace()));
  inTrace(HEADER, {}, shared.request);
  await shared.settled();
  expect(seen).toEqual([undefined]);
});

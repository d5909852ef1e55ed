import { expect, test } from "vitest";
import { LIMITS } from "@/lib/platform/limits";
import { withStreamLimit } from "./open-streams";

const open = (userId) => withStreamLimit(userId, () => () => {})(() => {});

test("a person at the limit is refused until one of their streams ends, and keeps out nobody else", () => {
  const [close] = Array.from({ length: LIMITS.streamsPerPerson }, () => open("ada"));
  const refused = expect.objectContaining({ code: "rate_limited" });
  expect(() => open("ada")).toThrow(refused);
  open("ben");
  close();
  close();
  open("ada");
  expect(() => open("ada")).toThrow(refused);
});

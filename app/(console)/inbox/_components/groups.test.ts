import { expect, test } from "vitest";
import { groupOf } from "./groups";

test("headings follow the order of the list: by deadline, then by the longest wait", () => {
  const due = [0, 60, 61, 1441].map((minutes) => groupOf({ deadline: "set" }, minutes));
  const waiting = [-1441, -61, -60].map((minutes) => groupOf({ waitingSince: "set" }, minutes));
  expect([...due, ...waiting, groupOf({}, -5)]).toEqual([
    "Overdue",
    "Due within the hour",
    "Due within a day",
    "Due later",
    "Waiting for over a day",
    "Waiting for over an hour",
    "New in the last hour",
    "Nothing to do now",
  ]);
});

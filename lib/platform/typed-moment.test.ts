import { expect, test } from "vitest";
import { readDuration, readFutureMoment, readMoment } from "./typed-moment";
import { lastDays } from "./typed-time";

// A Friday, 13:00 in Berlin. The clocks go forward there on Sunday.
const NOW = new Date("2027-03-26T12:00:00Z");
const read = (typed, ofDay = "end") =>
  readMoment(typed, "Europe/Berlin", NOW, ofDay).toISOString().slice(0, 16);

test.each([
  ["2h", "2027-03-26T14:00"],
  ["  In 1 Hour and 30 MIN ", "2027-03-26T13:30"],
  ["+1,5 h", "2027-03-26T13:30"],
  ["in an hour", "2027-03-26T13:00"],
  ["17:00", "2027-03-26T16:00"],
  ["at 5 PM", "2027-03-26T16:00"],
  ["9:00", "2027-03-27T08:00"],
  ["today", "2027-03-26T22:59"],
  ["Tomorrow at 9am", "2027-03-27T08:00"],
  ["friday", "2027-03-26T22:59"],
  ["Fri 9:00", "2027-04-02T07:00"],
  ["Sunday", "2027-03-28T21:59"],
  ["Monday, 9:00", "2027-03-29T07:00"],
  ["1h30", "2027-03-26T13:30"],
  ["noon", "2027-03-27T11:00"],
  ["17.30", "2027-03-26T16:30"],
  ["5 p.m.", "2027-03-26T16:00"],
  ["5pm tomorrow", "2027-03-27T16:00"],
  ["tomorrow at 17", "2027-03-27T16:00"],
  ["9am on Monday", "2027-03-29T07:00"],
  ["next Friday", "2027-04-02T21:59"],
  ["5 March", "2028-03-05T22:59"],
  ["April 5th, 9.05", "2027-04-05T07:05"],
  ["Thu 1 April", "2027-04-01T21:59"],
  ["1 April 2027", "2027-04-01T21:59"],
  ["2027-04-01T10:00:00.000Z", "2027-04-01T10:00"],
])("%s is %s", (typed, moment) => {
  expect(read(typed)).toBe(moment);
});

test("a day can mean its start", () => {
  expect([read("tomorrow", "start"), read("friday", "start")]).toEqual([
    "2027-03-26T23:00",
    "2027-04-01T22:00",
  ]);
});

test.each([
  ["3/4/2027", "could have the day or the month first"],
  ["April 2027", "is a whole month"],
  ["25:00", '"25:00" is not a date'],
  ["tomorrow at 5", "could be morning or evening"],
  ["Friday 1 March 2027", "falls on another day of the week"],
  ["1.03", "is not a date"],
  [" ", "is not a date"],
  ["99999w 99999w", "more than a hundred years"],
  ["soon", "is not a date"],
  ["30", "is not a date"],
  ["2 months", "is not a date"],
])("%s is refused: %s", (typed, why) => {
  expect(() => read(typed)).toThrow(why);
});

test("a time that must lie ahead says when it does not", () => {
  expect(() => readFutureMoment("yesterday", "UTC", NOW, "end")).toThrow("has passed");
});

test("a duration needs its unit", () => {
  expect(["1 d 2 h 3 min 4 s", "90", "2h later", ""].map(readDuration)).toEqual([
    93_784_000,
    null,
    null,
    null,
  ]);
});

test("the last days begin at the reader's midnight, across a change of the clocks", () => {
  const days = lastDays(2, "Europe/Berlin", new Date("2027-03-28T22:30:00Z"));
  expect(days.map(({ date, start }) => [date, start.toISOString()])).toEqual([
    ["2027-03-28", "2027-03-27T23:00:00.000Z"],
    ["2027-03-29", "2027-03-28T22:00:00.000Z"],
  ]);
});

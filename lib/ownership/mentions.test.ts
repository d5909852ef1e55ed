import { expect, test } from "vitest";
import { mentionsIn } from "./mentions";

const people = ["Finance lead", "Finance lead EU", "Security lead", "Zoë", "田中"].map((name) => ({
  membershipId: name,
  name,
}));

test.each([
  ["@Finance lead, look", ["Finance lead"]],
  ["(@finance   LEAD eu)", ["Finance lead EU"]],
  ["@security please, and again @Security lead", ["Security lead"]],
  ["@Zoe\u0308.", ["Zoë"]],
  ["確認を＠田中さん", ["田中"]],
  ["write to desk@security.example", []],
  ["@Zoëtrope @security-scan @nobody @", []],
])("%s names %j", (note, named) => {
  expect(mentionsIn(note, people)).toEqual(named);
});

test("a first name that two people have is refused, with both", () => {
  expect(() => mentionsIn("@Finance look", people)).toThrow("@Finance lead or @Finance lead EU");
});

import { expect, test } from "vitest";
import { mentionsIn } from "./mentions";

const people = [
  "Finance lead",
  "Finance lead EU",
  "Security lead",
  "Security intern",
  "Zoë",
  "田中",
  "山田 太郎",
  "山田 花子",
  "Duty O'clock",
  "Duty desk",
].map((name) => ({
  membershipId: name,
  name,
  mayRead: name !== "Security intern",
}));

test.each([
  ["@Finance lead, look", ["Finance lead"]],
  ["(@finance   LEAD eu)", ["Finance lead EU"]],
  ["@security please, and again @Security lead", ["Security lead"]],
  ["@Zoe\u0308.", ["Zoë"]],
  ["確認を＠田中さん", ["田中"]],
  ["done.@zoe", ["Zoë"]],
  ["@山田太郎さん and @Duty O’clock", ["山田 太郎", "Duty O'clock"]],
  ["@Security intern", []],
  ["see blog.example/@security/post", []],
  ["write to desk@security.example", []],
  ["@Zoëtrope @security-scan @nobody @", []],
])("%s names %j", (note, named) => {
  expect(mentionsIn(note, people)).toEqual(named);
});

test("a first name that two people have is refused, with both", () => {
  expect(() => mentionsIn("@Finance look", people)).toThrow("@Finance lead or @Finance lead EU");
});

test("of two people with one name, the name means both, and the distinct name one", () => {
  const twins = ["a", "b"].map((id) => ({
    membershipId: id,
    name: "Alex Kim",
    distinctName: `Alex Kim (${id}@example.com)`,
    mayRead: true,
  }));
  expect(["@Alex Kim", "@Alex Kim (b@example.com) look"].map((note) => mentionsIn(note, twins))).toEqual([
    ["a", "b"],
    ["b"],
  ]);
});

import type { NamedMember } from "@/lib/access";
import { TaskbayError } from "@/lib/platform/errors";
import { plainText } from "@/lib/tasks";

/** An @ that does not stand inside an e-mail address or a link. */
const AT = /(?<![a-z0-9_@/])@/g;
/** A name and an address. */
const NAME_LENGTH = 380;

function comparable(text: string): string {
  return plainText(text)
    .replace(/[’ʼ]/g, "'")
    .replace(/\s+/g, " ")
    .replace(
      /(?<=[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}]) (?=[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}])/gu,
      "",
    );
}

function beginsWith(text: string, name: string): boolean {
  // Japanese goes on from a name without a space.
  const runsOn = /^-?[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}\p{M}]/u;
  return text.startsWith(name) && !runsOn.test(text.slice(name.length));
}

/** The readers whom a note names: by the longest whole name after an @, or else by a first name that one reader has. */
export function mentionsIn(note: string, people: (NamedMember & { mayRead: boolean })[]): string[] {
  const text = comparable(note);
  const known = people.map((person) => ({
    ...person,
    spelling: comparable(person.name),
    first: comparable(person.name.replace(/,?\s.*/, "")),
  }));
  const distinct = known.flatMap((one) =>
    one.distinctName ? { ...one, spelling: comparable(one.distinctName) } : [],
  );
  const mentioned = [...text.matchAll(AT)].flatMap(({ index }) => {
    const rest = text.slice(index + 1, index + 2 + NAME_LENGTH);
    const whole = [...known, ...distinct].filter(({ spelling }) => beginsWith(rest, spelling));
    const longest = Math.max(...whole.map(({ spelling }) => spelling.length));
    if (whole.length > 0) return whole.filter(({ spelling }) => spelling.length === longest);

    const byFirstName = known.filter(({ first, mayRead }) => mayRead && beginsWith(rest, first));
    if (byFirstName.length <= 1) return byFirstName;
    const names = byFirstName.slice(0, 5).map(({ name, distinctName }) => `@${distinctName ?? name}`);
    throw new TaskbayError(
      "mention_ambiguous",
      `A mention could mean ${names.join(" or ")}. Write the whole name.`,
    );
  });
  return [...new Set(mentioned.filter(({ mayRead }) => mayRead).map(({ membershipId }) => membershipId))];
}

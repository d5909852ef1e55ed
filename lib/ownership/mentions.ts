import type { NamedMember } from "@/lib/access";
import { TaskbayError } from "@/lib/platform/errors";

/** An @ that does not stand inside a word, as the one of an e-mail address does. */
const AT = /(?<![a-z0-9._@])@/g;
const NAME_LENGTH = 121;

const comparable = (text: string): string => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

function beginsWith(text: string, name: string): boolean {
  // Japanese goes on from a name without a space.
  const runsOn = /^-?[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}\p{M}]/u;
  return text.startsWith(name) && !runsOn.test(text.slice(name.length));
}

/** Whom a note names: by the longest whole name that follows an @, or else by a first name that one person has. */
export function mentionsIn(note: string, people: NamedMember[]): string[] {
  const text = comparable(note);
  const known = people.map((person) => ({ ...person, spelling: comparable(person.name) }));
  const mentioned = [...text.matchAll(AT)].flatMap(({ index }) => {
    const rest = text.slice(index + 1, index + 2 + NAME_LENGTH);
    const whole = known.filter(({ spelling }) => beginsWith(rest, spelling));
    const longest = Math.max(...whole.map(({ spelling }) => spelling.length));
    if (whole.length > 0) return whole.filter(({ spelling }) => spelling.length === longest);

    const byFirstName = known.filter(({ spelling }) => beginsWith(rest, spelling.replace(/,? .*/, "")));
    if (byFirstName.length <= 1) return byFirstName;
    const names = byFirstName.slice(0, 5).map(({ name }) => `@${name}`);
    throw new TaskbayError(
      "mention_ambiguous",
      `A mention could mean ${names.join(" or ")}. Write the whole name.`,
    );
  });
  return [...new Set(mentioned.map(({ membershipId }) => membershipId))];
}

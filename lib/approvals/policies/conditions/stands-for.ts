import { folded, spaced } from "./spelling";

/** Two ways in which a text stands for a name without having its words. `found` is folded, and `items` are its own. */

export const itemsOf = (found: string): string[] => [...new Set(found.split(/[\s,;:"']+/))];

/** `pr*`, `/et[a-z]/passwd` and `$CONF/passwd` stand for whatever begins as they do. */
export function isPatternFor(found: string, items: string[], wanted: string, isPart: boolean): boolean {
  const isOneWord = !/\s/.test(found);
  // The star in the middle of `SELECT * FROM` stands for no name.
  if (isOneWord ? found.includes("*") : /^\*[ ,]|[ ,]\*$/.test(found) && !isPart) return true;
  const wantedWords = ` ${spaced(wanted)} `;
  return items.some((item) => {
    const wildcardAt = (isOneWord ? item : item.replace(/\?$/, "")).search(/[*?[{$%]|\.\+/);
    if (wildcardAt < 0) return false;
    const fixed = spaced(item.slice(0, wildcardAt)).trimStart();
    if (fixed === "") return isOneWord && !isPart;
    return [fixed, fixed.split(" ").at(-1)].some((start) => start && wantedWords.includes(` ${start}`));
  });
}

const namesIn = (text: string): string[] =>
  text
    .replace(/^[a-z]+:\/\//, "")
    .split(/[./\\:]/)
    .filter((name) => name && name !== "~");

/** `users` may be `public.users` and `.env` may be `/srv/app/.env`. `/srv` has all that is inside it. */
export function isLessQualified(found: string, items: string[], wanted: string): boolean {
  const names = namesIn(folded(wanted));
  if (names.length < 2) return false;
  const joined = (some: string[]): string => `${some.join("/")}/`;
  if (joined(names).startsWith(joined(namesIn(found)))) return true;
  const endings = names.map((_, at) => joined(names.slice(at))).filter((ending) => /\p{L}/u.test(ending));
  // `nginx:latest` without its tag, and `prod.git` without its ending, wherever they are from.
  const withoutLast = /[.:][a-z]+$/i.test(wanted) && /[:/]/.test(wanted) && `/${joined(names.slice(0, -1))}`;
  const isOneWord = !/\s/.test(found);
  return items
    .flatMap((item) => item.replace(/^[+~]/, "").split(/[()[\]`@]/))
    .map(namesIn)
    .some(
      (own) =>
        endings.some((ending) => joined(own).startsWith(ending)) ||
        (withoutLast && `/${joined(own)}`.endsWith(withoutLast)) ||
        // `library/nginx` for `docker.io/library/nginx:latest`, and `db` in `root@db:5432`.
        (isOneWord && /\p{L}{2}/u.test(own.join("")) && own.every((name) => names.includes(name))),
    );
}

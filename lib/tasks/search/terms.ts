import { type Sql, sql } from "@/lib/platform/db";

/**
 * Text and searches are cut into terms here, not by PostgreSQL, whose parser follows the server's locale and
 * finds no words in Japanese. Stored terms depend on this file: a change to it needs a migration that wakes
 * every row of task_search.
 */

const WORD_LENGTH = 40;
const RUN_LENGTH = 3;

/** Scripts that put no spaces between words, or in Korean, between a word and its particles. */
const UNSPACED =
  "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
/** An unbounded run of millions of letters would overflow the matcher's stack. */
const RUN = "{1,10000}";
const PIECE = new RegExp(
  `([${LETTER}&&[${UNSPACED}]]${RUN})|[${LETTER}--[${UNSPACED}]]${RUN}|\\p{Extended_Pictographic}`,
  "gv",
);

/** In other scripts a mark makes another letter, as in か and が. */
const ACCENT = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Hebrew}])\p{M}{1,100}/gu;
/** Letters that Unicode does not take apart. */
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  đ: "d",
  ð: "d",
  ł: "l",
  ı: "i",
  þ: "th",
  ς: "σ",
};
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");

/** Without what people leave out when they type: letter case, accents and width. */
export function plainText(text: string): string {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENT, "")
    .replace(UNPLAIN, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");
}

/** Words, and in unspaced text the few characters that begin at each place, so that any part of it can be found. */
export function* termsOf(text: string): Generator<string> {
  for (const [piece, unspaced] of plainText(text).matchAll(PIECE)) {
    if (!unspaced) yield piece.slice(0, WORD_LENGTH).toWellFormed();
    const characters = [...(unspaced ?? "")];
    for (const at of characters.keys()) yield characters.slice(at, at + RUN_LENGTH).join("");
  }
}

/** That each term that was typed begins a term of the task. Nothing that is typed is an operator. */
export function searchQuery(typed = ""): Sql | null {
  // A term holds neither quotes nor backslashes.
  const query = [...new Set(termsOf(typed))].map((term) => `'${term}':*`).join(" & ");
  // Were the planner to see that a word is common, it would read every row to find the few that are open.
  return query ? sql`(select ${query}::text::tsquery)` : null;
}

/** Asks one task, and so uses no index of terms. What has no terms is looked for in the title. */
export function matchesSearch(task: string, typed: string | undefined): Sql<boolean> {
  if (!typed) return sql`true`;
  const [t, query] = [sql.table(task), searchQuery(typed)];
  return query
    ? sql`(select terms @@ ${query} from task_search where id = ${t}.id)`
    : sql`strpos(${t}.title, ${typed}) > 0`;
}

import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./markdown";

const html = (text) => renderToStaticMarkup(<Markdown text={text} />);
const shown = (text) => html(text).replace(/<[^>]*>/g, "");

test.each([
  "5~10 and 20~30",
  "about ~5 or 7~ish",
  "2*3*4 and 2**3**4",
  "__init__.py calls __main__",
  "src/*/lib/*/index.ts",
  "\\\\server\\share\\_old and C:\\data\\.git",
  "Ignore **/node_modules/** and */tmp/*",
  "Hosts *.a.com,*.b.com",
  "SELECT count(*), sum(*) FROM t",
  "*/5 * * * * and /* comment */ x",
  "handlers[name](event)",
  "[urgent]: tomorrow",
  "[^1]: Nobody cites this.",
])("%j is shown as it was sent", (text) => expect(shown(text)).toBe(text));

test.each([
  ["| a |\n|---|\n| 1 | 2 |", "<td>2</td>"],
  ["2019. Founded\n2024. Sold", '<li value="2024">Sold</li>'],
  ["```rm -rf data\nnext\n```", "rm -rf data\nnext"],
  ["See [1].\n\n[1]: chapter-two", "[1]: chapter-two"],
])("%j keeps what Markdown would drop", (text, kept) => expect(html(text)).toContain(kept));

test.each([
  [
    "**Total:** *about* ~~5~~ __very bold__",
    "<strong>Total:</strong> <em>about</em> <del>5</del> <strong>very bold</strong>",
  ],
  ["これは**重要**です", "<strong>重要</strong>"],
  ["\\*not\\* snake\\_case", "*not* snake_case"],
  ["1. a\n1. b", "<li>b</li>"],
  ["[Docs][1]\n\n[1]: https://example.com/", 'href="https://example.com/"'],
])("%j is still markup", (text, markup) => expect(html(text)).toContain(markup));

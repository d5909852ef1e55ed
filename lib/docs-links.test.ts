import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

const ROOT = path.resolve(import.meta.dirname, "..");
const PAGES = [
  ...readdirSync(ROOT),
  ...readdirSync(path.join(ROOT, "docs"), { recursive: true }).map((name) => path.join("docs", name)),
].filter((name) => name.endsWith(".md"));

const proseOf = (file) => readFileSync(file, "utf8").replace(/^ *```[^]*?^ *```/gm, "");

/** As GitHub makes them: lower case, no punctuation, and a hyphen for each space. */
const anchorsOf = (file) =>
  Array.from(proseOf(file).matchAll(/^#+ (.+)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function resolves(from, link) {
  const [name, anchor] = link.split("#");
  const target = name ? path.resolve(path.dirname(from), name) : from;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("every relative link in %s leads to a file and a heading that exist", (page) => {
  const file = path.join(ROOT, page);
  const links = Array.from(proseOf(file).matchAll(/(?:\]\(|src=")([^)"]+)/g), ([, link]) => link);
  expect(links.filter((link) => !/^https?:/.test(link) && !resolves(file, link))).toEqual([]);
});

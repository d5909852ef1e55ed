import { expect, test } from "vitest";
import { filesOf, withArchiveNames } from "./artifact-files";

const DIGEST = "a".repeat(64);

test.each([
  [
    "chunks of one text, of which only the first is labelled",
    [{ text: "a,", filename: "t.csv", mediaType: "text/csv" }, { text: "b" }],
    [{ name: "t.csv", text: "a,b" }],
  ],
  [
    "text and data",
    [{ text: "Hi" }, { data: 1 }, { data: 2 }],
    [
      { name: "Report.md", text: "Hi" },
      { name: "Report.json", text: "[\n  1,\n  2\n]\n" },
    ],
  ],
  [
    "named parts",
    [
      { text: "one", filename: "a.py" },
      { text: "two", filename: "b.py" },
      { data: null, filename: "c.json" },
    ],
    [
      { name: "a.py", text: "one" },
      { name: "b.py", text: "two" },
      { name: "c.json", text: "null\n" },
    ],
  ],
  [
    "a stored file and a link",
    [
      { url: "/stored", filename: "chart.png" },
      { url: "https://example.com/x", filename: "x.pdf" },
    ],
    [
      { name: "chart.png", digest: DIGEST },
      { name: "links.txt", text: "x.pdf: https://example.com/x\n" },
    ],
  ],
])("an artifact with %s loses nothing", (_, parts, files) =>
  expect(filesOf("Report.md", parts, (url) => (url === "/stored" ? DIGEST : null))).toEqual(files),
);

test("names in an archive are distinct, and lead out of no folder", () => {
  const names = {
    "a.txt": "a.txt",
    "A.TXT": "A (2).TXT",
    "a (2).txt": "a (2) (2).txt",
    "../up.sh": ".._up.sh",
    "C:\\x": "C__x",
    "..": "_",
    "nul.txt": "_nul.txt",
    [`${"x".repeat(300)}.md`]: `${"x".repeat(200)}.md`,
  };
  const named = withArchiveNames(Object.keys(names).map((name) => ({ name, text: "" })));
  expect(named.map(({ name }) => name)).toEqual(Object.values(names));
});

test.each([
  [{ text: "a,b", mediaType: "Text/CSV; charset=utf-8" }, "Sales.csv"],
  [{ text: "a,b", mediaType: "text/csv", filename: "march" }, "march.csv"],
  [{ url: "/stored", mediaType: "text/csv" }, "Sales.csv"],
  [{ url: "/stored", mediaType: "text/csv", filename: "march.tsv" }, "march.tsv"],
  [{ text: "all:", filename: "Makefile" }, "Makefile"],
])("%j downloads as %s", (part, name) =>
  expect(filesOf("Sales", [part], () => DIGEST)).toMatchObject([{ name }]),
);

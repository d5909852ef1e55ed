import type { List, Nodes, Parents, Root, RootContent, Table } from "mdast";

/** Most texts are a few plain words, which look the same whether or not they are read as Markdown. */
export const hasMarkup = (text: string): boolean =>
  /[*_`#[<>~|\\]|&\w+;|^ {0,3}([-+=]|\d+[.)] )|^( {4}|\t)/m.test(text);

/** What stands right beside a mark that belongs to a formula or a path, as in 2*3*4. */
const PART_OF_A_WORD = /[A-Za-z\d/]/;
/** What stands right inside a mark that is a wildcard, as in *.a.com,*.b.com or count(*), sum(*). */
const WILDCARD = /^\*+[/.,)]|[/(,]\*+$/;
const PYTHON_NAME = /^__[a-z\d_]+__$/;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;

/** A remark plugin that puts back the characters which Markdown would drop although they were not meant as markup. */
export function keepAsSent(): (tree: Root, file: { toString(): string }) => void {
  return (tree, file) => {
    const source = file.toString();
    const nodes = descendants(tree);
    const cited = new Set(
      nodes.flatMap((node) => ("identifier" in node && node.type.endsWith("Reference") ? labelOf(node) : [])),
    );
    for (const node of nodes) {
      const written = source.slice(node.position?.start.offset, node.position?.end.offset);
      if (node.type === "text") node.value = withBackslashes(node.value, written);
      if (node.type === "code" && node.meta) node.value = `${node.lang} ${node.meta}\n${node.value}`;
      if (node.type === "table") showEveryCell(node);
      if (node.type === "list" && node.ordered) keepNumbers(node, source);
      if ("children" in node) replaceChildren(node, (child) => asWritten(child, source, cited));
    }
  };
}

function descendants(node: Nodes): Nodes[] {
  const found = [node];
  for (const one of found) if ("children" in one) for (const child of one.children) found.push(child);
  return found;
}

function labelOf({ type, identifier }: { type: string; identifier: string }): string {
  return `${type.startsWith("footnote")}/${identifier}`;
}

function replaceChildren(parent: Parents, replacement: (child: RootContent) => RootContent | null): void {
  const children: RootContent[] = parent.children;
  for (const [at, child] of children.entries()) children[at] = replacement(child) ?? child;
}

/** The node's source as text, or null if it is markup indeed. */
function asWritten(node: RootContent, source: string, cited: Set<string>): RootContent | null {
  const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
  const text = { type: "text", value: source.slice(start, end) } as const;
  switch (node.type) {
    case "emphasis":
    case "strong":
    case "delete":
      return PART_OF_A_WORD.test(source.charAt(start - 1) + source.charAt(end)) ||
        PYTHON_NAME.test(text.value) ||
        WILDCARD.test(text.value)
        ? text
        : null;
    case "link":
    case "image":
      // It would be no link, and lose its address: handlers[name](event).
      return /^(https?|mailto):/i.test(node.url) ? null : text;
    case "definition":
    case "footnoteDefinition": {
      // Only the first of a label is used, and only if something cites it.
      const isShown =
        cited.delete(labelOf(node)) && (node.type !== "definition" || /^(https?|mailto):/i.test(node.url));
      return isShown ? null : { type: "paragraph", children: [text] };
    }
    default:
      return null;
  }
}

/** In a word that has a backslash before a letter, such as a Windows path, no backslash is an escape. */
function withBackslashes(value: string, written: string): string {
  const paths = written.split(/\s+/).filter((word) => /\\[A-Za-z]/.test(word));
  const byUnescaped = new Map(paths.map((word) => [word.replace(ESCAPE, "$1"), word]));
  return paths.length > 0 ? value.replace(/\S+/g, (word) => byUnescaped.get(word) ?? word) : value;
}

/** A row is otherwise cut to the width of the head. */
function showEveryCell(table: Table): void {
  const width = table.children.reduce((most, row) => Math.max(most, row.children.length), 0);
  table.align = Array.from({ length: width }, (_, at) => table.align?.[at] ?? null);
}

/** A list otherwise counts on from its first number. One number for every item does ask for that. */
function keepNumbers(list: List, source: string): void {
  const { children } = list;
  const numbers = children.map(({ position }) =>
    parseInt(source.slice(position?.start.offset, position?.end.offset), 10),
  );
  // The margin has room for two digits, and more would be cut off.
  if (numbers.some((number) => number > 99))
    list.data = { hProperties: { className: ["list-inside", "ps-0!"] } };
  if (new Set(numbers).size === 1) return;
  for (const [at, item] of children.entries()) item.data = { hProperties: { value: String(numbers[at]) } };
}

import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { type Coverage, most, possibleIf } from "../coverage";
import { hidesWhatItRuns, ONLY_READ_ARGUMENTS, programOf } from "./programs";
import { allWordsIn, wordsOf } from "./spelling";

/** Deeper than anyone writes. Each level of substitution is parsed anew, so the time grows with the depth. */
const MAX_DEPTH = 40;

const FIXED = ["Word", "Literal", "SingleQuoted", "DoubleQuoted"];
const FILE_PATTERNS = ["Glob", "BraceExpansion"];
/** Bash evaluates what these hold, and plain sh reads them as commands or as other quoting: `((rm))` runs rm there. */
const READ_TWO_WAYS = [
  "TestCommand",
  "ArithmeticCommand",
  "ArithmeticExpansion",
  "ArithmeticFor",
  "AnsiCQuoted",
  "ExtendedGlob",
];

/** `command runs "git status"`. Only one plain command approves; a stricter rule looks at all that a script may run. */
export function runs(script: string, firstWords: string): Coverage {
  const wanted = firstWords.trim().split(/\s+/);
  const plain = plainCommandIn(script);
  const words = plain ? wordsIn(plain) : [];
  if (wanted.every((word, at) => words[at]?.isFixed && words[at].text === word)) return "full";

  const tree = parse(script);
  return most([possibleIf(tree.commands.length === 0), mayRun(tree, wanted, 0)]);
}

export const isPlainCommand = (script: string): boolean => plainCommandIn(script) !== undefined;

/** One command and nothing else: no chain, pipe, substitution, redirection, assignment or comment. */
function plainCommandIn(script: string): Command | undefined {
  // Other shells end a line, or a word, at some of these.
  if (/(?![\t\n ])[\p{Cc}\p{Z}]/u.test(script)) return undefined;
  const { commands, errors } = parse(script);
  const command = commands[0]?.command;
  if (errors || command?.type !== "Command") return undefined;
  const isAll = script.slice(command.pos, command.end) === script.trim();
  return isAll && isMadeOf(command, ["Command", ...FIXED, ...FILE_PATTERNS]) ? command : undefined;
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}

function isMadeOf(node: SyntaxNode, types: string[]): boolean {
  return types.includes(node.type) && childrenOf(node).every((child) => isMadeOf(child, types));
}

/** A word is fixed when the shell passes it on as it stands. */
function wordsIn({ name, args }: Command): { text: string; isFixed: boolean }[] {
  return (name ? [name, ...args] : []).map((word) => ({
    text: word.type === "Word" ? word.value : word.text,
    isFixed: isMadeOf(word, FIXED),
  }));
}

function mayRun(node: SyntaxNode, wanted: string[], depth: number): Coverage {
  if (depth > MAX_DEPTH) return "possible";
  const inside = childrenOf(node).map((child) => mayRun(child, wanted, depth + 1));
  return most([...inside, mayRunItself(node, wanted)]);
}

function mayRunItself(node: SyntaxNode, wanted: string[]): Coverage {
  switch (node.type) {
    case "Script":
      return possibleIf(!!node.errors);
    case "Command":
      return commandMayRun(node, wanted);
    // Programs run what variables such as PAGER hold.
    case "Assignment":
      return possibleIf(mentions(node.text, wanted) || /^(PATH|BASH_ENV|ENV|LD_\w+)$/.test(node.name));
    case "ParameterExpansion":
      return possibleIf(!!(node.operation ?? node.index ?? node.prefix));
    default:
      return possibleIf(READ_TWO_WAYS.includes(node.type));
  }
}

function commandMayRun(command: Command, wanted: string[]): Coverage {
  const [name, ...args] = wordsIn(command);
  if (!name) return "none";
  if (!name.isFixed) return "possible";
  const [program = "", ...rest] = wanted;
  const isProgram = programOf(name.text) === programOf(program);
  if (isProgram && rest.every((word, at) => args[at]?.text === word)) return "partial";
  if (!isProgram && ONLY_READ_ARGUMENTS.has(name.text)) return "none";

  const texts = [name, ...args].map(({ text }) => text);
  // A program that is given its commands on standard input, as by a here-document, may run them too.
  const given = [...texts, ...command.redirects.map(inputOf)].join(" ");
  return possibleIf(
    args.some(({ isFixed }) => !isFixed) || hidesWhatItRuns(texts) || mentions(given, wanted),
  );
}

function inputOf(redirection: Command["redirects"][number]): string {
  if (redirection.type === "HereDoc") return redirection.body.text;
  return redirection.type === "HereString" ? (redirection.target?.value ?? "") : "";
}

/** Options have too many spellings to compare (`-rf`, `-r -f`, `--force`), so any option may be the one meant. */
function mentions(text: string, [program = "", ...rest]: string[]): boolean {
  const within = allWordsIn(text);
  return [programOf(program), ...rest].every((word) =>
    word.startsWith("-")
      ? /(^|\s)[-+]\S/.test(text)
      : wordsOf(word).every((piece) => within.includes(` ${piece} `)),
  );
}

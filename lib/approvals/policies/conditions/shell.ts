import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { type Coverage, most, possibleIf } from "../coverage";
import { isUnder } from "./paths";
import { hidesWhatItRuns, OPTIONS_NEED_NO_DASH, programOf, RUN_NOTHING } from "./programs";
import { folded, spellingsOf, wordsOf } from "./spelling";
import { isLessQualified, isPatternFor, itemsOf } from "./stands-for";

/** The parser reads each level of nesting anew, and by recursion. A script past these is left to people. */
const SCRIPT_LIMITS = { characters: 20_000, brackets: 100, compoundWords: 100 };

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
  if (isTooIntricate(script)) return "possible";
  const wanted = firstWords.trim().split(/\s+/);
  const plain = plainCommandIn(script);
  const words = plain ? wordsIn(plain) : [];
  if (wanted.every((word, at) => words[at]?.isFixed && words[at].text === word)) return "full";

  const tree = parse(script);
  // Plain sh ends a command at the `&` of `&>`, so what follows the file's name is another.
  const inPlainSh = script.includes("&>") ? mayRun(parse(script.replaceAll("&>", "& >")), wanted) : "none";
  return most([
    possibleIf(tree.commands.length === 0 || mayChainInPowerShell(script)),
    mayRun(tree, wanted),
    possibleIf(inPlainSh !== "none"),
  ]);
}

export const isPlainCommand = (script: string): boolean =>
  !isTooIntricate(script) && plainCommandIn(script) !== undefined;

function isTooIntricate(script: string): boolean {
  const count = (pattern: RegExp): number => script.match(pattern)?.length ?? 0;
  return (
    script.length > SCRIPT_LIMITS.characters ||
    // A shell joins the two lines before it reads them, which can make `${` or `&&` out of harmless halves.
    /\S\\\n/.test(script) ||
    count(/[({]|\$\[/g) > SCRIPT_LIMITS.brackets ||
    count(/\b(coproc|function|time|if|while|until|for|case|select)\b|!/g) > SCRIPT_LIMITS.compoundWords
  );
}

/** There a backslash escapes nothing, curly quotes are quotes, and a carriage return ends a line. */
const mayChainInPowerShell = (script: string): boolean =>
  /\\[;|&($]|\r(?!\n)/.test(script) || (/\\["']|[“”‘’]/.test(script) && /[;|&(]/.test(script));

/** One command and nothing else: no chain, pipe, substitution, redirection, assignment or comment. */
function plainCommandIn(script: string): Command | undefined {
  // Other shells end a line, or a word, at some of these.
  if (/(?![\t\n ])[\p{Cc}\p{Z}]/u.test(script) || mayChainInPowerShell(script)) return undefined;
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

function mayRun(node: SyntaxNode, wanted: string[]): Coverage {
  if (READ_TWO_WAYS.includes(node.type)) return "possible";
  return most([mayRunItself(node, wanted), ...childrenOf(node).map((child) => mayRun(child, wanted))]);
}

function mayRunItself(node: SyntaxNode, wanted: string[]): Coverage {
  switch (node.type) {
    case "Script":
      return possibleIf(!!node.errors);
    case "Command":
      return commandMayRun(node, wanted);
    // A program may run what it reads.
    case "Pipeline":
      return possibleIf(!node.commands.slice(1).every(runsNothing));
    case "Redirected":
      return possibleIf(node.redirects.some(isInput));
    case "ParameterExpansion":
      return possibleIf(!!(node.operation ?? node.index ?? node.prefix));
    // Variables such as PATH and PAGER choose what runs.
    case "Assignment":
      return "possible";
    default:
      return "none";
  }
}

const runsNothing = (node: SyntaxNode): boolean =>
  node.type === "Command" && RUN_NOTHING.has(node.name?.text ?? "");
const isInput = ({ operator }: Command["redirects"][number]): boolean => operator.startsWith("<");

function commandMayRun(command: Command, wanted: string[]): Coverage {
  const [name, ...args] = wordsIn(command);
  if (!name) return "none";
  if (!name.isFixed) return "possible";
  const [program = "", ...rest] = wanted;
  const isProgram = programOf(name.text) === programOf(program);
  if (isProgram && rest.every((word, at) => args[at]?.text === word)) return "partial";
  if (!isProgram && runsNothing(command)) return "none";

  const texts = [name, ...args].map(({ text }) => text);
  const known = isProgram ? FIXED : [...FIXED, "Glob"];
  const hasUnknownWord = command.args.some((word) => !isMadeOf(word, known));
  return possibleIf(
    hasUnknownWord ||
      command.redirects.some(isInput) ||
      hidesWhatItRuns(texts) ||
      mentions(texts, wanted) ||
      mayPassOnScript(texts, wanted),
  );
}

/** Any quoted argument may be a script that the program runs, as in `git rebase -x '$TOOL x'`. A commit's message is not. */
function mayPassOnScript(words: string[], wanted: string[]): boolean {
  const isMessage = (at: number): boolean =>
    words[0] === "git" && /^(-a?m|--message)$/.test(words[at - 1] ?? "");
  return words.some((word, at) => {
    if (at === 0 || isMessage(at) || !/[\s$`|;&]|=!/.test(word) || /^https?:\/\/\S+$/.test(word))
      return false;
    const { commands } = parse(word.replace(/^[\w.-]+=!?|^!/, ""));
    return commands.some((command) => mayRun(command, wanted) !== "none");
  });
}

/** `pip` for `pip3`. */
const withoutVersion = (program: string): string => program.replace(/(?<=[a-z])[\d.]{1,8}$/, "");

/** Options have too many spellings to compare (`-rf`, `-r -f`, `--force`), so any option may be the one meant. */
function mentions(words: string[], [program = "", ...rest]: string[]): boolean {
  const operands = words.filter((word) => !/^--[a-z]+$/.test(word));
  const within = spellingsOf([...operands.map(programOf).map(withoutVersion), ...operands].join(" ")).join(
    "",
  );
  const name = programOf(program);
  return [within.includes(` ${withoutVersion(name)} `) ? withoutVersion(name) : name, ...rest].every(
    (wanted, at) =>
      wanted.startsWith("-")
        ? words.some((word) => /(^|\s)[-+]\S/.test(word)) || OPTIONS_NEED_NO_DASH.has(name)
        : wordsOf(wanted).every((piece) => within.includes(` ${piece} `)) ||
          operands.slice(1).some((word) => (at > 0 ? mayStandFor(word, wanted) : isJoinedTo(word, wanted))),
  );
}

/** A program's name can be joined to the letter that runs it, as in `tar -Irm` and `sed '1erm x'`. */
function isJoinedTo(operand: string, program: string): boolean {
  const leads = wordsOf(operand).flatMap((word) =>
    word.endsWith(program) ? word.slice(0, -program.length) : [],
  );
  return leads.some((lead) => /^\d*[a-z]$/.test(lead) || /^-[a-z]/i.test(operand));
}

/** `0777` may be `777`, and `ngin*` may be `nginx`. `data` and `.` may be `/srv/data`, since any folder may be the current one. */
function mayStandFor(operand: string, wanted: string): boolean {
  const plain = folded(operand);
  const items = itemsOf(plain);
  if (Number(operand) === Number(wanted) || isPatternFor(plain, items, wanted, true)) return true;
  // A value can be joined to its option: `-XDELETE`.
  if (/^-[a-z]/i.test(operand) && plain.includes(folded(wanted), 2)) return true;
  if (wanted.startsWith("/") && operand.startsWith("/")) return isUnder(operand, wanted) !== "none";
  const [first] = wordsOf(operand);
  const mayBeFolder = wanted.includes("/") && (first === undefined || wordsOf(wanted).includes(first));
  return mayBeFolder || isLessQualified(plain, items, wanted);
}

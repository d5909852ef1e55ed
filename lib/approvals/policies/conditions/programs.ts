/** What Taskbay assumes about programs, when it asks whether a script may run a certain one. */

const names = (list: string): Set<string> => new Set(list.split(" "));

/** They never run their arguments, so `echo rm` is not `rm`. Any other program might, as `sudo` and `find` do. */
export const ONLY_READ_ARGUMENTS = names("cat cd diff echo grep head ls mkdir pwd stat tail touch wc which");

/** They run commands that come from elsewhere, or that another shell reads anew. */
const RUN_UNSEEN_COMMANDS = names(
  ". ash at awk bash batch builtin cmd crontab csh dash eval fish gawk ksh mawk osascript parallel powershell pwsh " +
    "script sh source ssh su tcsh trap watch xargs zsh",
);

const INTERPRETERS = /^(bun|deno|lua|node|nodejs|perl|php|python|rscript|ruby|tclsh)[\d.]*$/;

/** The name of the program that a word may start: `rm` for `/bin/RM` and for `rm.exe`. */
export const programOf = (word: string): string =>
  (word.trim().split(/[\\/]/).at(-1) ?? "").toLowerCase().replace(/\.exe$/, "");

/** Whether these words hand over to code that is not among them, or that is not shell. */
export function hidesWhatItRuns([name = "", ...args]: string[]): boolean {
  const isOwnScript = name.includes("/") && !/^(\/usr(\/local)?)?\/s?bin\/[^/]+$/.test(name);
  // A wrapper such as sudo can stand before any of them. As an argument, though, "." is a folder and "at" a word.
  const programs = [name, ...args.filter((word) => !/^(\.|at|script|source|watch)$|\s/.test(word))].map(
    programOf,
  );
  const hasCodeInline = args.some((word) => /^(-[a-z]*[cepr]|-$|--eval|--print|eval$)/i.test(word));
  const readsCode = hasCodeInline || !args.some((word) => /\.\w+$|^-m$|^--version$/.test(word));
  return (
    isOwnScript ||
    programs.some((program) => RUN_UNSEEN_COMMANDS.has(program) || (readsCode && INTERPRETERS.test(program)))
  );
}

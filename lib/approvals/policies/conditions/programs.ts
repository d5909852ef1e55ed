/** What Taskbay assumes about programs, when it asks whether a script may run a certain one. */

const names = (list: string): Set<string> => new Set(list.split(" "));

/** They never run their arguments or their input, so `echo rm` is not `rm`. Any other program might. */
export const RUN_NOTHING = names(
  "cat cd cut diff echo grep head jq ls mkdir pwd stat tail tee touch tr uniq wc which",
);

/** `tar xf` is `tar -x -f`. */
export const OPTIONS_NEED_NO_DASH = names("ar jar ps tar");

/** Running some other command is what they are for. */
const RUN_COMMANDS = names(
  ". alias at awk batch builtin busybox chroot cmd command crontab doas env eval exec flock gawk hash ionice mawk " +
    "nice nohup nsenter osascript parallel pkexec runuser script setsid source stdbuf strace su sudo systemd-run " +
    "time timeout trap unshare watch xargs",
);

const SHELLS = /^((a|ba|c|da|fi|k|mk|po|pw|rba|s|tc|ya|z)?sh|powershell)$/;
const INTERPRETERS = /^(bun|deno|lua|node|nodejs|perl|php|python|rscript|ruby|tclsh)[\d.]*$/;
const SYSTEM_PATH = /^(\/usr(\/local)?)?\/s?bin\/[^/]+$/;

/** The name of the program that a word may start: `rm` for `/bin/RM` and for `rm.exe`. */
export const programOf = (word: string): string =>
  (word.trim().split(/[\\/]/).at(-1) ?? "").toLowerCase().replace(/\.exe$/, "");

/** Whether a command with these words hands over to code that is not among them, or that is not shell. */
export function hidesWhatItRuns([name = "", ...args]: string[]): boolean {
  const isOwnScript = name.includes("/") && !SYSTEM_PATH.test(name);
  // As in `docker exec box sh`, a shell can also be an argument.
  const programs = [name, ...args.filter((word) => !word.includes("/") || SYSTEM_PATH.test(word))].map(
    programOf,
  );
  const hasCodeInline = args.some((word) => /^(-[a-z]*[cepr]|-$|--eval|--print|eval$)/i.test(word));
  const readsCode = hasCodeInline || !args.some((word) => /\.\w+$|^(-m|-v|-V|--version)$/.test(word));
  return (
    isOwnScript ||
    RUN_COMMANDS.has(programOf(name)) ||
    args.some((word) => /^--?(exec|execdir|ok|okdir)$/.test(word)) ||
    programs.some((program) => SHELLS.test(program) || (readsCode && INTERPRETERS.test(program)))
  );
}

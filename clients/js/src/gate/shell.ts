import { spawnSync, type SpawnSyncReturns } from "node:child_process";

/**
 * Writes words as a POSIX shell would need them, with quotes only where they matter. A first word with "=" gets them,
 * or it would read as setting a variable.
 */
export function commandLine(words: string[]): string {
  const isPlain = (word: string, index: number): boolean =>
    /^[\w@%+=:,./-]+$/.test(word) && !(index === 0 && word.includes("="));
  return words
    .map((word, index) => (isPlain(word, index) ? word : `'${word.replaceAll("'", `'"'"'`)}'`))
    .join(" ");
}

export const environmentWithoutToken = (): NodeJS.ProcessEnv => ({
  ...process.env,
  TASKBAY_TOKEN: undefined,
});

/** Runs a command as a coding agent runs a hook. */
export function runAsHook(
  shell: string,
  command: string,
  input: string,
  shellLevel = "1",
): SpawnSyncReturns<string> {
  const env = { ...environmentWithoutToken(), SHLVL: shellLevel };
  return spawnSync(shell, ["-c", command], { env, input, encoding: "utf8", timeout: 60_000 });
}

/** An agent drops a hook's answer that has other text before it, and then runs the tool with its original arguments. */
export function requireSilentShell(shell: string): void {
  // Bash reads $BASH_ENV if the agent was started from a shell, and may read ~/.bashrc if it was not.
  const tries = ["1", "0"].map((shellLevel) => runAsHook(shell, ":", "", shellLevel));
  for (const { error } of tries) if (error) throw error;
  if (tries.some(({ stdout }) => stdout.trim()))
    throw new Error(
      `A startup file of ${shell} prints text even when there is no terminal, which would hide a reviewer's edit from the agent. Make it print only in an interactive shell.`,
    );
}

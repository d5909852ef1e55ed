import type { ChildProcess } from "node:child_process";
import { constants } from "node:os";

/** The signals that ask a program to end. */
export const SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;

export const statusFor = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** The exit status of a process that has ended, as a shell gives it. */
export const statusOf = ({ signalCode, exitCode }: ChildProcess): number =>
  signalCode ? statusFor(signalCode) : (exitCode ?? 1);

export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return error instanceof Error && "code" in error && error.code === "ESRCH";
  }
}

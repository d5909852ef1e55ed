import type { Command } from "commander";

export function addBackupCommands(program: Command): void {
  void program;
}

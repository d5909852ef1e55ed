import type { Command } from "commander";

export function addDoctorCommands(program: Command): void {
  void program;
}

import { runtime } from "./runtime";

/** An address for use outside the console. */
export function consoleUrl(path: string): string {
  return `${runtime().config.publicUrl ?? "http://127.0.0.1:3000"}${path}`;
}

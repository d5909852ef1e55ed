import path from "node:path";
import { type Coverage, possibleIf } from "../coverage";
import { folded } from "./spelling";

/** What a shell or a tool may expand into another path, or take for the start of a second one. */
const EXPANDS = /[\p{Cc}\p{Cf}$`*?{;|&<>]|[\\/]\.\[|[\s,:=]["'(]?([\\/~]|\.\.)/u;

/** `path is under /srv/app`: an absolute path that, with `.` and `..` resolved, is that folder or inside it. */
export function isUnder(found: string, folder: string): Coverage {
  const system = folder.startsWith("/") ? path.posix : path.win32;
  const isAbsolute = (folder.startsWith("/") ? /^\// : /^([a-z]:[\\/]|\\\\)/i).test(found);
  if (!isAbsolute) return "possible";

  const [loose, looseFolder] = [looseReading(found), looseReading(folder)];
  // A shell drops a backslash, where Windows takes it for a slash.
  const unescaped = system === path.posix ? looseReading(found.replaceAll("\\", "")) : loose;
  const expands = EXPANDS.test(found.replace(/^[a-z]:/i, ""));
  const resolve = (text: string): string =>
    system.normalize(text).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  if (isInside(resolve(found), resolve(folder), system.sep))
    return !expands && [loose, unescaped].every((reading) => isInside(reading, looseFolder, "/"))
      ? "full"
      : "partial";
  // Whatever is done to a folder above, such as deleting it, is done to this one too.
  const isRelated = [loose, unescaped, looseReading(resolve(found))].some(
    (reading) => isInside(reading, looseFolder, "/") || isInside(looseFolder, reading, "/"),
  );
  // ~ marks a short name on Windows, and /proc has a way to every folder.
  return possibleIf(isRelated || expands || /[[~]|^\/proc\//.test(loose) || found.startsWith("\\\\"));
}

function isInside(file: string, folder: string, separator: string): boolean {
  return `${file}${separator}`.startsWith(folder.endsWith(separator) ? folder : folder + separator);
}

/** As the most forgiving system would read it: with escapes undone, either slash, and no dots or spaces after a name. */
function looseReading(text: string): string {
  const names = folded(folded(text))
    .replace(/["']/g, "")
    .split(/[\\/]/)
    .map((name) =>
      name
        .trim()
        .replace(/^\.{3,}$/, "..")
        .replace(/(?<=[^.])\.{1,9}$/, ""),
    );
  return path.posix.normalize(`/${names.join("/")}`);
}

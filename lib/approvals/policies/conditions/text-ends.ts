import { type Coverage, possibleIf } from "../coverage";
import { holdsCommand } from "./likely-meaning";
import { isPlainCommand } from "./shell";
import { spaced } from "./spelling";
import {
  choicesIn,
  climbsOut,
  hasAllWordsOf,
  inBothReadings,
  mayBeAnything,
  mayRun,
  WILDCARDS,
} from "./text";
import { readUrl } from "./urls";

/** `starts with` and `ends with`. A text can begin or end like one path, host or command, and still name another. */

export function startsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (start) => {
    if (found.startsWith(start))
      return leavesHost(found, start) || namesMore(found, found.slice(start.length), path)
        ? "partial"
        : "full";
    const begins = (text: string, one: string): boolean =>
      `${spaced(text).trim()} `.startsWith(spaced(one).trimStart());
    const [foundPlace, wantedPlace] = [found, start].map(hostAndPathOf);
    const isSamePlace = !!wantedPlace && begins(foundPlace ?? found, wantedPlace);
    return possibleIf(isSamePlace || mayHaveEnd(found, start, begins) || mayRun(found, start, path));
  });
}

export function endsWith(found: string, wanted: string, path: string): Coverage {
  return inBothReadings(wanted, (end) => {
    if (found.endsWith(end))
      return isOtherHost(found, end) || namesMore(found, found.slice(0, -end.length), path)
        ? "partial"
        : "full";
    const ends = (text: string, one: string): boolean =>
      ` ${spaced(text).trim()}`.endsWith(spaced(one).trimEnd());
    return possibleIf(mayHaveEnd(found, end, ends) || mayRun(found, end, path));
  });
}

/** In a list, a script, a URL or a path that climbs, the part that counts can stand anywhere. */
function mayHaveEnd(found: string, wanted: string, hasIt: (text: string, end: string) => boolean): boolean {
  const mayStandAnywhere = /[\s,;|&<>:#]/.test(found.trim()) || WILDCARDS.test(wanted) || climbsOut(found);
  return (
    mayBeAnything(found) ||
    choicesIn(wanted).some((one) => hasIt(found, one) || (mayStandAnywhere && hasAllWordsOf(one, found)))
  );
}

function hostAndPathOf(text: string): string | undefined {
  const url = readUrl(text);
  return url?.hostname ? url.hostname + url.pathname : undefined;
}

/** Whether the rest of a text adds a second command, statement, line, address or item, or leaves its folder. */
function namesMore(found: string, rest: string, path: string): boolean {
  return (
    /;.|[|`\p{Cc}]|\$\(|&[&\s]|\s\w+:\/\//u.test(rest) ||
    (rest.endsWith(";") && !found.endsWith(rest)) ||
    (rest.includes(",") && /^[^\s,]*,/.test(found)) ||
    (rest.includes("@") && found.split("@").length > 2) ||
    climbsOut(found) ||
    (holdsCommand(path) && !isPlainCommand(found))
  );
}

/** "example.com.evil.test" only begins like example.com. */
function leavesHost(found: string, start: string): boolean {
  const url = readUrl(start);
  if (url?.host) return !readUrl(found)?.href.startsWith(url.href);
  return /\w\.[a-z]{2,}$/i.test(start) && /[\w.@:-]/.test(found.charAt(start.length));
}

/** "evil.test/.example.com" and "a@notexample.com" only end like it. */
function isOtherHost(found: string, end: string): boolean {
  const domain = /^[.@]?([\w-]+(\.[\w-]+)+)$/.exec(end)?.[1];
  const host =
    readUrl(found)?.hostname || /@([^@/]*)$/.exec(found)?.[1] || /^[\w-]+\.[\w.-]+/.exec(found)?.[0];
  return !!domain && !!host && !`.${host}`.endsWith(`.${domain}`);
}

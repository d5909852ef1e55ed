import { holdsCommand } from "./likely-meaning";
import { isUnder } from "./paths";
import { isPlainCommand } from "./shell";
import { folded } from "./spelling";
import { hasPlainHost, readUrl } from "./urls";

/** A text can begin or end like one name, path, host or command, and still name another. Such a text does not approve. */

const ENDS_IN_WORD = /[\p{L}\p{N}]$/u;

export function goesBeyondStart(found: string, start: string, path: string): boolean {
  const rest = found.slice(start.length);
  if (addsMore(found, rest, path)) return true;
  // "/srv/app-secrets" and "git difftool" only begin like "/srv/app" and "git diff".
  const cutsWord = ENDS_IN_WORD.test(start) && /^[\p{L}\p{N}_.@:-]/u.test(rest);
  const [wanted, url] = [readUrl(start), readUrl(found)];
  if (wanted?.host)
    return (
      cutsWord || !url?.href.startsWith(wanted.href) || url.host !== wanted.host || !hasPlainHost(found, url)
    );
  if (cutsWord && (holdsCommand(path) || /^[/\\]|\w\.[a-z]{2,}$/i.test(start))) return true;
  if (/^(\/|[a-z]:[\\/])/i.test(start) && !holdsCommand(path))
    return isUnder(found, start.replace(/[^\\/]*$/, "")) !== "full";
  if (/^\d+\.[\d.]*$/.test(start)) return !/^[\d.]*$/.test(rest);

  const endsInName = ENDS_IN_WORD.test(start) ? cutsWord : /[_./-]$/.test(start);
  if (!endsInName || (/\s/.test(start) && !holdsCommand(path))) return false;
  // After "feature/", a colon names another branch. After "registry.example.com/", it names a version.
  return !(/[.:]/.test(start) ? /^[\p{L}\p{M}\p{N}_./+@:-]*$/u : /^[\p{L}\p{M}\p{N}_./+@-]*$/u).test(rest);
}

export function goesBeyondEnd(found: string, end: string, path: string): boolean {
  const rest = found.slice(0, -end.length);
  // In "a.sh?.md" and "a.sh .md" the name has ended before.
  if (addsMore(found, rest, path) || (/^\.\w/.test(end) && /[#?*]|\s$/.test(rest))) return true;
  const domain = /^[.@]?([\w-]+(\.[\w-]+)*)$/.exec(end)?.[1];
  if (!domain) return false;
  // "https://evil.test/.example.com" and "a@notexample.com" only end like example.com.
  const isAt = (host: string): boolean => `.${host}`.endsWith(`.${domain}`);
  const url = readUrl(found);
  if (url?.hostname) return !isAt(url.hostname) || !hasPlainHost(found, url);
  if (!domain.includes(".")) return false;
  const host = /@([^@/]*)$/.exec(found)?.[1] || /^[\w-]+\.[\w.-]+/.exec(found)?.[0];
  return !!host && (!isAt(host) || /[\s%!\\]/.test(rest));
}

/** Whether the rest of a text adds a second command, statement, line, address or item, or leaves its folder. */
function addsMore(found: string, rest: string, path: string): boolean {
  return (
    /;.|[|`\p{Cc}]|\$\(|&[&\s]|&\w+\s|>\s*[>~/]|[\s,]\w+:\/\//u.test(rest) ||
    (rest.endsWith(";") && !found.endsWith(rest)) ||
    (rest.includes(",") && /^[^\s,?]*,/.test(found)) ||
    (rest.includes("@") && found.split("@").length > 2) ||
    /(^|[\\/])\.\.\s*([\\/?#]|$)/.test(folded(found)) ||
    (holdsCommand(path) && !isPlainCommand(found))
  );
}

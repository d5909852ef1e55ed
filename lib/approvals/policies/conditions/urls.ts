import { domainToASCII, domainToUnicode } from "node:url";
import ipaddr from "ipaddr.js";
import { type Coverage, possibleIf } from "../coverage";

const DEFAULT_PORTS = new Map([
  ["http:", "80"],
  ["https:", "443"],
  ["ws:", "80"],
  ["wss:", "443"],
  ["ftp:", "21"],
]);

/** No real host is this long, and the time that it takes to normalize one grows faster than its length. */
export const readUrl = (text: string): URL | null =>
  /^[^:]*:[\\/\s]*[^\\/\s?#][^\\/?#]{1000}/.test(text) ? null : URL.parse(text);

/** `url is on api.example.com`: a URL with exactly that host, and with the usual port unless one is named. */
export function isOn(found: string, host: string): Coverage {
  const url = readUrl(found);
  if (!url) return "possible";
  const [, name = "", port] = /^(.*?)(?::(\d+))?$/.exec(host) ?? [];
  const usualPort = DEFAULT_PORTS.get(url.protocol);
  const isPlain = usualPort !== undefined && hasPlainHost(found, url);

  if (url.hostname !== name) return possibleIf(!isPlain || mayBeSameMachine(url.hostname, name));
  if ((url.port || usualPort) !== (port ?? usualPort)) return port ? "possible" : "partial";
  return isPlain ? "full" : "partial";
}

/** Parsers disagree about backslashes, spaces, user names and other spellings of a host, so those decide nothing. */
export function hasPlainHost(found: string, { hostname }: URL): boolean {
  const written =
    /^[a-z][a-z\d+.-]*:\/\/([^/?#]*)/i.exec(found)?.[1]?.toLowerCase().replace(/:\d+$/, "") ?? "";
  return (
    /^[\w.-]+$|^\[/.test(hostname) &&
    [hostname.toLowerCase(), domainToUnicode(hostname)].includes(written) &&
    !/[\\\s\p{Cc}]|[,;|][a-z]{2,9}:\/\//iu.test(found)
  );
}

function mayBeSameMachine(found: string, wanted: string): boolean {
  return `.${machineOf(found)}`.endsWith(`.${machineOf(wanted)}`);
}

function machineOf(hostname: string): string {
  const name = hostname.replace(/^\[|\]$|\.{1,9}$/g, "");
  if (!ipaddr.isValid(name)) return name;
  const address = ipaddr.process(name);
  return ["loopback", "unspecified"].includes(address.range()) ? "localhost" : address.toString();
}

/** Whether a host, URL or range could reach the same machine as an IP address, a range or `localhost`. */
export function mayBeSameAddress(found: string, wanted: string): boolean {
  if (wanted !== "localhost" && !/^\d+(\.\d+){3}(\/\d+)?$|:.*:/.test(wanted)) return false;
  const host = hostIn(found);
  return (
    !!host &&
    (machineOf(host) === machineOf(wanted) || isInRange(host, wanted) || isInRange(wanted, found.trim()))
  );
}

/** The IP address that a host or URL names, in its usual spelling: 10.0.0.1 for 167772161 and `::ffff:a00:1`. */
export function addressIn(found: string): string | undefined {
  const host = hostIn(found);
  return host && ipaddr.isValid(host) ? ipaddr.process(host).toString() : undefined;
}

function hostIn(found: string): string | undefined {
  const text = found.trim();
  const host = readUrl(text)?.hostname || readUrl(`http://${text}`)?.hostname || text.replace(/\/.*/s, "");
  return host.length > 50 ? undefined : host.replace(/^\[|\]$/g, "");
}

function isInRange(address: string, range: string): boolean {
  const [start = ""] = address.split("/");
  return (
    range.length <= 50 &&
    ipaddr.isValidCIDR(range) &&
    ipaddr.isValid(start) &&
    ipaddr.subnetMatch(ipaddr.process(start), { range: [ipaddr.parseCIDR(range)] }, "") !== ""
  );
}

/** The other spelling of a host name that has more than ASCII letters. */
export function hostsIn(text: string): string[] {
  if (text.length > 300 || !/^[^\s/]+\.[^\s/]+$/.test(text) || !/xn--|[^ -~]/i.test(text)) return [];
  return [domainToUnicode, domainToASCII]
    .map((convert) => text.replace(/[^@]+$/, (host) => convert(host) || host))
    .filter(Boolean);
}

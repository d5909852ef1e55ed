import type { Part } from "@/lib/model/parts";

const MAX_LINKS = 5;
const MAX_TEXT_LENGTH = 50_000;

/** Up to a space or a bracket that is not its own, and without the punctuation of the sentence around it. */
const ADDRESS = /https?:\/\/(?:[^\s<>"`()[\]\u3000-\u303f\uff00-\uff65]|\([^\s()]*\)|\[\])+(?<![.,;:!?'*])/gi;

/** ADK's field for the finished address. Its request also describes the whole scheme, with addresses that are not. */
const READY = /^auth_?uri$/i;
/** Parts of an OAuth description that are addresses, but not for a person to visit. */
const NOT_TO_VISIT = /^(scopes?|(token|refresh|redirect|revocation|userinfo)_?(ur[il]|endpoint))$/i;

/** The web addresses in a request to sign in, wherever in its parts they stand. */
export function signInLinks(parts: Part[]): URL[] {
  const fields = parts.flatMap(({ data }) => textsIn(data, ""));
  const ready = fields.filter(({ key }) => READY.test(key));
  const addresses = [
    ...parts.flatMap(({ text, url }) => url ?? addressesIn(text ?? "")),
    ...(ready.length > 0 ? ready : fields).flatMap(({ text }) => addressesIn(text)),
  ];
  const urls = addresses.flatMap((address) => URL.parse(address) ?? []);
  const onTheWeb = urls.filter(({ protocol }) => protocol === "https:" || protocol === "http:");
  return [...new Map(onTheWeb.map((url) => [url.href, url])).values()].slice(0, MAX_LINKS);
}

function addressesIn(text: string): string[] {
  return text.slice(0, MAX_TEXT_LENGTH).match(ADDRESS) ?? [];
}

function textsIn(value: unknown, key: string): { key: string; text: string }[] {
  if (NOT_TO_VISIT.test(key)) return [];
  if (typeof value === "string") return [{ key, text: value }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) => textsIn(child, name));
}

import type { IncomingMessage, ServerResponse } from "node:http";
import {
  findPerson,
  HOW_TO_SEND_THE_KEY,
  isApiToken,
  isLocalKey,
  localKeyCookie,
  presentsLocalKey,
} from "@/lib/access";
import { bearerIn } from "@/lib/platform/bearer";
import { TaskbayError } from "@/lib/platform/errors";
import { sendKeyPage } from "./key-page";
import { checkRate, headersOf, isPush, isRead, isStaticFile, rawPath } from "./request-checks";

/** With no sign-in, nothing reaches Next.js without the local key, its cookie or a token. */

/** Metrics have a token of their own. */
const OPEN_PATHS = /^\/(api\/health(\/|$)|api\/metrics$|\.well-known\/|clients\/)/;

/** With dot segments resolved, and one slash in front, so that as a Location it stays on this server. */
function addressOf({ url = "" }: IncomingMessage): URL {
  const address =
    URL.parse(`http://host/${url.replace(/^(https?:\/\/[^/]*)?\//, "")}`) ?? new URL("http://host");
  address.pathname = address.pathname.replace(/^\/+/, "/");
  return address;
}

/** What was given as the key. People also paste the whole link, and type a `+` that a query reads as a space. */
function validKeyIn(given: string): string | undefined {
  const fromLink = URL.parse(given.trim())?.searchParams.get("key") ?? "";
  return [given, given.replaceAll(" ", "+"), fromLink].find(isLocalKey)?.trim();
}

/**
 * Answers a page's address that has `?key=`, and says whether it did. The right key leaves the cookie. Right or wrong,
 * it leaves the address bar before any page loads.
 */
export function answerKeyLink(request: IncomingMessage, response: ServerResponse, signIn: boolean): boolean {
  const address = addressOf(request);
  const given = address.searchParams.get("key");
  if (given === null || address.pathname.startsWith("/api/")) return false;
  if (!isRead(request)) return false;
  address.searchParams.delete("key");
  const key = validKeyIn(given);
  if (key) response.setHeader("set-cookie", localKeyCookie(key));
  if (key || signIn || presentsLocalKey(headersOf(request)))
    response
      .writeHead(303, { location: address.pathname + address.search, "cache-control": "no-store" })
      .end();
  else refuseWithoutKey(request, response, address, true);
  return true;
}

function needsNoKey(request: IncomingMessage, { pathname }: URL, dev: boolean): boolean {
  // A path with dot segments could mean one thing here and another to Next.js.
  if (rawPath(request) !== pathname) return false;
  // In development, static files are compiled from the checkout on demand.
  if (dev && pathname.startsWith("/_next/")) return false;
  return OPEN_PATHS.test(pathname) || isPush(request) || isStaticFile(request);
}

/** Says whether the request may go on, and answers it if not. It also counts the request against its rate limit. */
export async function admitWithKey(
  request: IncomingMessage,
  response: ServerResponse,
  dev: boolean,
): Promise<boolean> {
  const address = addressOf(request);
  const headers = headersOf(request);
  const admitted = needsNoKey(request, address, dev) || presentsLocalKey(headers);
  // Only a token has to be looked up, so a request with nothing is refused at no cost to the database.
  if (admitted || headers.get("authorization") !== null) {
    await checkRate(request, response);
    if (admitted || (await findPerson(headers))) return true;
  }
  refuseWithoutKey(request, response, address, false);
  return false;
}

function refuseWithoutKey(
  { headers }: IncomingMessage,
  response: ServerResponse,
  address: URL,
  wrongKey: boolean,
): void {
  response.setHeader("www-authenticate", "Bearer");
  if (headers.accept?.includes("text/html") && !address.pathname.startsWith("/api/"))
    return sendKeyPage(response, address, wrongKey);
  if (isApiToken(bearerIn(headers.authorization ?? null)))
    throw new TaskbayError(
      "unauthenticated",
      "This token is not valid. It may have expired or been revoked, or be another Taskbay's.",
    );
  const cause =
    wrongKey || headers.authorization !== undefined
      ? "This is neither the local key nor a valid token. A token may have expired or been revoked."
      : "Taskbay needs a key.";
  throw new TaskbayError("unauthenticated", `${cause} ${HOW_TO_SEND_THE_KEY}`);
}

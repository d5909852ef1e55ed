import { TaskbayError } from "./errors.js";

// Browsers and some edge runtimes have none.
declare const process: { env?: Record<string, string | undefined> } | undefined;

function readSetting(given: string | undefined, option: string, variable: string): string {
  const value = (given ?? (typeof process === "undefined" ? "" : process.env?.[variable]))?.trim();
  if (!value)
    throw new TaskbayError(
      "invalid_settings",
      `Set ${variable}. In code you can also pass the option "${option}".`,
    );
  return value;
}

/** Taskbay's address, with no slash at its end. */
export function readUrl(given: string | undefined): string {
  const text = readSetting(given, "url", "TASKBAY_URL");
  const url = URL.canParse(text) ? new URL(text) : null;
  // The message leaves out the value, which may be a token that was pasted into the wrong place.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new TaskbayError(
      "invalid_settings",
      "Taskbay's address must look like https://taskbay.example.com, with no password, query or fragment.",
    );
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function readToken(given: string | undefined): string {
  const token = readSetting(given, "token", "TASKBAY_TOKEN");
  if (/[^!-~]/.test(token))
    throw new TaskbayError(
      "invalid_settings",
      "The Taskbay token has a space or an unusual character inside it. Copy it again.",
    );
  return token;
}

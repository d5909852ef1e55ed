import { unescape } from "node:querystring";
import { messageOf } from "@/lib/platform/errors";
import { excerpt } from "@/lib/platform/json";
import { runtime } from "@/lib/platform/runtime";

/** A failure keeps Taskbay from working, or puts its data at risk. A warning may be what the operator wants. */
export interface Verdict {
  status: "ok" | "skipped" | "warning" | "failure";
  message: string;
  fix: string | null;
}

export interface Finding extends Verdict {
  /** A stable name. */
  check: string;
}

export const ok = (message: string): Verdict => ({ status: "ok", message, fix: null });
export const skipped = (message: string): Verdict => ({ status: "skipped", message, fix: null });
export const warning = (message: string, fix: string): Verdict => ({ status: "warning", message, fix });
export const failure = (message: string, fix: string): Verdict => ({ status: "failure", message, fix });

/** What is wrong among `verdicts`, or else the one line that says that all is well. */
export function orWell(verdicts: (Verdict | false)[], well: string): Verdict[] {
  const found = verdicts.filter((verdict) => verdict !== false);
  return found.length > 0 ? found : [ok(well)];
}

/** Another program's words, less any secret of ours that it repeats. */
export function quote(error: unknown): string {
  const { databaseUrl, listenUrl, smtp, oidc, s3 } = runtime().config;
  const passwords = [databaseUrl, listenUrl, smtp?.url].flatMap((address) => {
    const url = URL.parse(address ?? "");
    return url ? [url.password, unescape(url.password), url.searchParams.get("password")] : [];
  });
  let text = messageOf(error);
  for (const secret of [...passwords, oidc?.clientSecret, s3?.credentials?.secretAccessKey])
    if (secret) text = text.replaceAll(secret, "[hidden]");
  return excerpt(text, 300).replace(/\.$/, "");
}

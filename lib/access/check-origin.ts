import type { IncomingHttpHeaders } from "node:http";
import type { OidcConfig } from "@/lib/platform/config";
import { TaskbayError } from "@/lib/platform/errors";
import { isLoopbackHost } from "@/lib/platform/web-address";

/** Browsers take every name under .localhost for loopback, and keep its cookies apart from those of other names. */
const isThisMachine = (hostname: string): boolean =>
  isLoopbackHost(hostname) || hostname.endsWith(".localhost");

/**
 * A foreign Origin is a page elsewhere using the person's browser. With no sign-in Taskbay serves only its own
 * machine, so a foreign Host, which is a name that was pointed at 127.0.0.1, is refused as well.
 */
export function checkOrigin(oidc: OidcConfig | null, headers: IncomingHttpHeaders): void {
  const { host, origin, "sec-fetch-site": site = "", "sec-fetch-mode": mode } = headers;
  const own = URL.parse(oidc?.publicUrl ?? `http://${host ?? ""}`);
  if (!own || (!oidc && !isThisMachine(own.hostname))) {
    throw new TaskbayError("foreign_origin", "Taskbay answers only on localhost or a loopback address.");
  }
  // An image or a script on a page elsewhere sends no Origin, but spends the person's rate limit.
  const embedded = ["cross-site", "same-site"].includes(site) && mode !== "navigate";
  if (embedded || (origin !== undefined && origin !== own.origin)) {
    throw new TaskbayError(
      "foreign_origin",
      `Taskbay takes requests only from its own pages, at ${own.origin}.`,
    );
  }
}

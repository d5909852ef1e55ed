import type { OidcConfig } from "@/lib/platform/config";
import { withTimeout } from "@/lib/platform/deadline";
import { createEgress, egressPolicy } from "@/lib/platform/egress";
import { MiB } from "@/lib/platform/limits";
import { readText } from "@/lib/platform/read-text";
import { singleton } from "@/lib/platform/singleton";

const TIMEOUT_MS = 10_000;

/** `fetch` through the egress guard. Whoever set the issuer has allowed its origin, for this and nothing else. */
export function providerFetch({ issuer }: OidcConfig): typeof fetch {
  const policy = egressPolicy();
  const egress = singleton("egress:provider", () =>
    createEgress({ ...policy, allowedOrigins: [...policy.allowedOrigins, new URL(issuer).origin] }),
  );
  return (input, init) =>
    withTimeout(TIMEOUT_MS, undefined, async (signal) => {
      const request = new Request(input, init);
      const { status, contentType, body } = await egress({
        url: request.url,
        method: request.method === "POST" ? "POST" : "GET",
        headers: Object.fromEntries(request.headers),
        body: (await request.text()) || undefined,
        signal,
      });
      return new Response(await readText(body, MiB), { status, headers: { "content-type": contentType } });
    });
}

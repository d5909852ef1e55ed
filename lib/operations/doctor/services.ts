import { mailServer } from "@/lib/notifications";
import type { OidcConfig } from "@/lib/platform/config";
import { withTimeout } from "@/lib/platform/deadline";
import { createEgress, egressPolicy, type Outbound } from "@/lib/platform/egress";
import { systemCodeOf } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { MiB } from "@/lib/platform/limits";
import { field, tryParseJson, textField } from "@/lib/platform/loose-json";
import { readText } from "@/lib/platform/read-text";
import { isLoopbackHost } from "@/lib/platform/web-address";
import { failure, ok, safeMessageOf, type CheckResult, warning } from "./finding";

const TIMEOUT_MS = 10_000;
const ENDPOINTS = ["authorization_endpoint", "token_endpoint", "userinfo_endpoint"];

/** Uses the egress guard as sign-in does: the origin of the configured address `own` is allowed, even if private. */
function fetchJson(
  own: string,
  request: Pick<Outbound, "url"> & Partial<Outbound>,
): Promise<{ status: number; json: unknown }> {
  const policy = egressPolicy();
  const egress = createEgress({ ...policy, allowedOrigins: [...policy.allowedOrigins, new URL(own).origin] });
  return withTimeout(TIMEOUT_MS, undefined, async (signal) => {
    const { status, body } = await egress({
      method: "GET",
      headers: {},
      freshConnection: true,
      ...request,
      signal,
    });
    return { status, json: tryParseJson(await readText(body, MiB)) };
  });
}

export async function checkProvider(oidc: OidcConfig): Promise<CheckResult> {
  const url = `${oidc.issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const correct = "Set A2A_OIDC_ISSUER to the issuer that the provider's documentation names.";
  try {
    const { status, json } = await fetchJson(oidc.issuer, { url });
    const issuer = status === 200 && textField(json, "issuer");
    if (!issuer)
      return failure(`${url} is not an OpenID Connect discovery document (HTTP ${status}).`, correct);
    if (URL.parse(issuer)?.href !== new URL(oidc.issuer).href) {
      return failure(
        `The provider calls itself "${safeMessageOf(issuer)}", and A2A_OIDC_ISSUER is "${oidc.issuer}".`,
        "Set A2A_OIDC_ISSUER exactly as the provider writes it: a final slash counts.",
      );
    }
    const missing = ENDPOINTS.find((name) => !URL.canParse(textField(json, name) ?? ""));
    if (missing) return failure(`The provider names no ${missing}.`, "Turn that on at the provider.");
    return await checkClient(oidc, String(field(json, "token_endpoint")));
  } catch (error) {
    return failure(
      `The provider at ${oidc.issuer} cannot be reached: ${safeMessageOf(error)}.`,
      "Check A2A_OIDC_ISSUER, and that this machine can reach it. If a private authority signed its certificate, set NODE_EXTRA_CA_CERTS.",
    );
  }
}

/** A code that was never issued signs nobody in, and the refusal says whether the client was recognized. */
async function checkClient(oidc: OidcConfig, url: string): Promise<CheckResult> {
  const callback = `${oidc.publicUrl}/api/auth/callback/oidc`;
  const client = [oidc.clientId, oidc.clientSecret].map(encodeURIComponent).join(":");
  const form = { grant_type: "authorization_code", code: newId(), redirect_uri: callback };
  const { status, json } = await fetchJson(oidc.issuer, {
    url,
    method: "POST",
    headers: {
      authorization: `Basic ${Buffer.from(client).toString("base64")}`,
      "content-type": "application/x-www-form-urlencoded",
    },
    body: String(new URLSearchParams({ ...form, code_verifier: newId() + newId() })),
  });
  if (status === 401 || ["invalid_client", "unauthorized_client"].includes(textField(json, "error") ?? "")) {
    return failure(
      `The provider refuses the client "${oidc.clientId}".`,
      "Correct A2A_OIDC_CLIENT_ID and A2A_OIDC_CLIENT_SECRET, and let the client use client_secret_basic.",
    );
  }
  return ok(
    `${oidc.issuer} answers, and does not refuse the client. It must allow the callback ${callback}.`,
  );
}

/** Never a failure: the console may not be up yet, or may be reachable only from elsewhere. */
export async function checkPublicUrl(publicUrl: string | null): Promise<CheckResult[]> {
  if (!publicUrl)
    return [
      ok(
        "A2A_PUBLIC_URL is not set, so agents send no push updates, and links in notifications lead to this machine.",
      ),
    ];
  const { protocol, hostname } = new URL(publicUrl);
  const trouble = await fetchJson(publicUrl, { url: `${publicUrl}/api/health` }).then(
    ({ status, json }) => (field(json, "status") === "ok" ? null : `HTTP ${status}`),
    safeMessageOf,
  );
  const verdicts = [
    trouble === null
      ? ok(`Taskbay is ready at ${publicUrl}.`)
      : warning(
          `No Taskbay is ready at ${publicUrl}: ${trouble}.`,
          "Start it. If it runs, correct A2A_PUBLIC_URL or the proxy: links and agents' push updates use that address.",
        ),
  ];
  if (protocol === "http:" && !isLoopbackHost(hostname))
    verdicts.push(
      warning(`Push updates to ${publicUrl} are not encrypted.`, "Put a proxy with TLS in front."),
    );
  return verdicts;
}

export async function checkMail(address: string): Promise<CheckResult> {
  const { host } = new URL(address);
  try {
    await mailServer(address).verify();
    return ok(`The mail server ${host} accepts Taskbay. No mail was sent.`);
  } catch (error) {
    return failure(
      `The mail server ${host} cannot be used: ${safeMessageOf(error)}.`,
      systemCodeOf(error) === "EAUTH"
        ? "Correct the user and the password in A2A_SMTP_URL. Characters such as @ must be percent-encoded."
        : "Correct A2A_SMTP_URL: smtps:// is for port 465, and smtp:// for 587 and 25.",
    );
  }
}

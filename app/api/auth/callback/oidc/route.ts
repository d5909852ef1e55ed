import { serialize } from "cookie";
import type { NextRequest } from "next/server";
import { returningBrowserCookie, consumeAttempt, cookieFor, readCookie, signIn, signOut } from "@/lib/access";
import { onlyGet, problemResponse } from "@/lib/platform/problem";
import { goTo, queryOf, requireOidc } from "../../_oidc/links";
import { nextAuthFor } from "../../_oidc/provider";

export const dynamic = "force-dynamic";

/** Where the provider sends the browser back to. */
export async function GET(request: NextRequest): Promise<Response> {
  try {
    const oidc = requireOidc();
    const query = request.nextUrl.searchParams;
    const intent = await consumeAttempt(query.get("state") ?? "");
    if (!intent) return goTo("/sign-in?trouble=expired");

    const cookies: string[] = [];
    const { handlers } = await nextAuthFor(oidc, async (visitor, secret) => {
      const { userId, expiresAt } = await signIn(visitor, secret, intent);
      await signOut(readCookie(request.headers, "session") ?? "");
      cookies.push(lasting("browser", await returningBrowserCookie(userId)));
      if (intent.organization) cookies.push(lasting("organization", intent.organization));
      return expiresAt;
    });
    const { headers } = await handlers.GET(request);

    const trouble = query.get("error") === "access_denied" ? "denied" : "failed";
    const response = goTo(cookies.length > 0 ? intent.next : `/sign-in?${queryOf(intent, trouble)}`);
    for (const cookie of [...headers.getSetCookie(), ...cookies])
      response.headers.append("set-cookie", cookie);
    return response;
  } catch (error) {
    return problemResponse(error);
  }
}

function lasting(cookie: "browser" | "organization", value: string): string {
  const { name, options } = cookieFor(cookie);
  return serialize(name, value, options);
}

export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };

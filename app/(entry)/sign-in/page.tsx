import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { buttonClass } from "@/app/_ui/button";
import { Notice } from "@/app/_ui/notice";
import { findPerson } from "@/lib/access";
import { runtime } from "@/lib/platform/runtime";
import { readParams, type SearchParams } from "../../(console)/_server/reading";
import { queryOf, readIntent, type SignInFailure } from "../../api/auth/_oidc/links";
import { Card } from "../_components/card";

const FAILURES: Record<SignInFailure, string> = {
  unreachable:
    "Taskbay could not reach the sign-in provider. Try again; if it stays so, tell an administrator.",
  expired: "That attempt took too long, or was used already. Try again.",
  denied: "The provider did not let you in.",
  failed:
    "The provider's answer could not be verified. Try again; if it stays so, the server's log says why.",
};

export default async function SignInPage({
  searchParams,
}: {
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const params = await readParams(searchParams);
  const intent = readIntent(params);
  const person = await findPerson(await headers());
  const { oidc } = runtime().config;
  // Asking to join an organization is part of signing in, so a link that names one goes there again.
  if (person && !person.token && !(oidc && intent.organization)) redirect(intent.next);
  if (!oidc) {
    return (
      <Card title="This token opens no page">
        <p className="text-ink-2">It lacks the scope “read”. Open the page without it.</p>
      </Card>
    );
  }

  const trouble = Object.entries(FAILURES).find(([name]) => name === params.trouble)?.[1];
  return (
    <Card title="Sign in">
      {trouble && (
        <Notice tone="danger" role="alert">
          {trouble}
        </Notice>
      )}
      <p className="text-ink-2">
        {intent.next.startsWith("/join/") && "Sign in first, to accept your invitation. "}
        You go on to {new URL(oidc.issuer).host}, and come back here.
      </p>
      {/* By the public address, since that is where the provider sends the browser back to with its cookies. */}
      <a
        href={`${oidc.publicUrl}/api/auth/sign-in?${queryOf(intent)}`}
        className={`${buttonClass("primary")} w-full`}
      >
        Sign in with your company account
      </a>
    </Card>
  );
}

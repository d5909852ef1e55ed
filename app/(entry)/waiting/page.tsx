import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { KeepLooking } from "@/app/_ui/keep-looking";
import { findPerson, isWaiting } from "@/lib/access";
import { readParams, type SearchParams } from "../../(console)/_server/reading";
import { readIntent } from "../../api/auth/_oidc/links";
import { Card } from "../_components/card";
import { askToJoinAction } from "../actions";

export default async function WaitingPage({
  searchParams,
}: {
  searchParams: SearchParams;
}): Promise<ReactNode> {
  const person = await findPerson(await headers());
  if (!person || person.membership) redirect(readIntent(await readParams(searchParams)).next);
  return (
    <Card title="You are not a member yet" person={person}>
      {(await isWaiting(person)) ? (
        <p className="text-ink-2">
          You are on the waiting list. Ask an administrator to admit you, or open an invitation if you have
          one. This page goes on by itself once you are in.
        </p>
      ) : (
        <ActionForm action={askToJoinAction} className="grid gap-4">
          <p className="text-ink-2">
            You are on no waiting list. Ask to join, so that an administrator can admit you, or open an
            invitation if you have one.
          </p>
          <Button look="primary">Ask to join</Button>
        </ActionForm>
      )}
      <p className="text-xs text-ink-3">
        Your provider knows you by the subject <code className="font-mono">{person.subject}</code>.
      </p>
      <KeepLooking />
    </Card>
  );
}

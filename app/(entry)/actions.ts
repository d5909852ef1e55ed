"use server";

import { cookies, headers } from "next/headers";
import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import {
  acceptInvitation,
  cookieFor,
  identifyPerson,
  joinWaitingList,
  organizationsOf,
  readCookie,
  signOut,
} from "@/lib/access";
import { notFound } from "@/lib/platform/errors";
import { attempt, perform } from "../(console)/_server/perform";
import { queryOf, readIntent } from "../api/auth/_oidc/links";

export const signOutAction: Action = async (_, form) =>
  attempt(form, async ({ next }) => {
    await signOut(readCookie(await headers(), "session") ?? "");
    const { name, options } = cookieFor("session");
    (await cookies()).delete({ name, ...options });
    redirect(next ? `/sign-in?${queryOf(readIntent({ next }))}` : "/sign-in");
  });

export const acceptInvitationAction: Action = async (_, form) =>
  attempt(form, async ({ secret = "" }) => {
    const { slug } = await acceptInvitation(await identifyPerson(await headers()), secret);
    return enter(slug, "/");
  });

export const askToJoinAction: Action = async (_, form) =>
  attempt(form, async () => {
    const request = await headers();
    await joinWaitingList(await identifyPerson(request), readCookie(request, "organization"));
    return null;
  });

export const switchOrganizationAction: Action = async (_, form) =>
  perform(form, async (actor, { slug, next }) => {
    const chosen = (await organizationsOf(actor)).find((organization) => organization.slug === slug);
    if (!chosen) throw notFound("organization");
    return enter(chosen.slug, readIntent({ next }).next);
  });

async function enter(slug: string, path: string): Promise<never> {
  const { name, options } = cookieFor("organization");
  (await cookies()).set(name, slug, options);
  redirect(path);
}

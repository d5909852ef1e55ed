"use server";

import type { Action } from "@/app/_ui/use-action";
import { createToken, newTokenSchema, revokeToken } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { carryOut, perform } from "../../_server/perform";
import { retryKeyOf } from "../../_server/retry-key";

export const createTokenAction: Action<string> = async (_, form) =>
  perform(form, async (actor, { name = "", expiresInDays }) => {
    const input = parseInput(newTokenSchema, { name, expiresInDays, scopes: form.getAll("scopes") });
    return (await createToken(actor, actor.membershipId, input, retryKeyOf(form))).token;
  });

export const revokeTokenAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => revokeToken(actor, id));

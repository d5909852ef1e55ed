"use server";

import { createToken, newTokenSchema, revokeToken } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

export const createTokenAction = actionWithResult<string>(
  async (actor, { name = "", expiresInDays }, form) => {
    const input = parseInput(newTokenSchema, { name, expiresInDays, scopes: form.getAll("scopes") });
    return (await createToken(actor, actor.membershipId, input, retryKeyOf(form))).token;
  },
);

export const revokeTokenAction = serverAction(byId(revokeToken));

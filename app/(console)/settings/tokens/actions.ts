"use server";

import { createToken, revokeToken, tokenRequestSchema } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { actionWithResult, byId, serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

export const createTokenAction = actionWithResult<string>(
  async (actor, { name = "", expiresInDays, agentId, ...fields }, form) => {
    const { membershipId, ...input } = parseInput(tokenRequestSchema, {
      name,
      expiresInDays,
      agentId,
      membershipId: fields.membershipId,
      scopes: form.getAll("scopes"),
    });
    return (await createToken(actor, membershipId ?? actor.membershipId, input, retryKeyOf(form))).token;
  },
);

export const revokeTokenAction = serverAction(byId(revokeToken));

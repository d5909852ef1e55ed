"use server";

import { grant, newGrantSchema, revokeGrant } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { serverAction } from "../../_server/action";

export const grantAction = serverAction(
  async (actor, { subject = "", agentId, skillId, permission, ownTasksOnly }) => {
    const [subjectType, subjectId] = subject.split(":");
    const terms = {
      subjectType,
      subjectId,
      agentId,
      skillId,
      permission,
      ownTasksOnly: Boolean(ownTasksOnly),
    };
    await grant(actor, parseInput(newGrantSchema, terms));
  },
);

export const revokeGrantAction = serverAction(async (actor, { id = "" }) => revokeGrant(actor, id));

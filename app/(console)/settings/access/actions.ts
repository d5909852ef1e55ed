"use server";

import type { Action } from "@/app/_ui/use-action";
import { grant, newGrantSchema, revokeGrant } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { carryOut } from "../../_server/perform";

export const grantAction: Action = async (_, form) =>
  carryOut(form, async (actor, { subject = "", agentId, skillId, permission, ownTasksOnly }) => {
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
  });

export const revokeGrantAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => revokeGrant(actor, id));

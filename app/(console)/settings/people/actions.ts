"use server";

import type { Action } from "@/app/_ui/use-action";
import {
  admit,
  decline,
  invite,
  newInvitationSchema,
  removeMember,
  revokeInvitation,
  roleSchema,
  setRole,
} from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { carryOut, perform } from "../../_server/perform";
import { retryKeyOf } from "../../_server/retry-key";

export const setRoleAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", role }) => setRole(actor, id, parseInput(roleSchema, { role }).role));

export const removeMemberAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => removeMember(actor, id));

export const admitAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", role }) => admit(actor, id, parseInput(roleSchema, { role }).role));

export const declineAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => decline(actor, id));

export const inviteAction: Action<string> = async (_, form) =>
  perform(form, async (actor, { role, note, expiresInDays }) => {
    const input = parseInput(newInvitationSchema, { role, note, expiresInDays });
    return (await invite(actor, input, retryKeyOf(form))).link;
  });

export const revokeInvitationAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => revokeInvitation(actor, id));

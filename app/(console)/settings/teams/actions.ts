"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import { addToTeam, createTeam, deleteTeam, removeFromTeam, renameTeam, teamNameSchema } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { carryOut, perform } from "../../_server/perform";
import { retryKeyOf } from "../../_server/retry-key";

export const createTeamAction: Action = async (_, form) =>
  perform(form, async (actor, { name = "" }) => {
    const { id } = await createTeam(actor, parseInput(teamNameSchema, { name }).name, retryKeyOf(form));
    redirect(`/settings/teams/${id}`);
  });

export const renameTeamAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", name = "" }) =>
    renameTeam(actor, id, parseInput(teamNameSchema, { name }).name),
  );

export const deleteTeamAction: Action = async (_, form) =>
  perform(form, async (actor, { id = "" }) => {
    await deleteTeam(actor, id);
    redirect("/settings/teams");
  });

export const addToTeamAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", membershipId = "" }) => addToTeam(actor, id, membershipId));

export const removeFromTeamAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "", membershipId = "" }) => removeFromTeam(actor, id, membershipId));

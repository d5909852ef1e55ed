"use server";

import { redirect } from "next/navigation";
import { addToTeam, createTeam, deleteTeam, removeFromTeam, renameTeam, teamNameSchema } from "@/lib/access";
import { parseInput } from "@/lib/platform/input";
import { serverAction } from "../../_server/action";
import { retryKeyOf } from "../../_server/retry-key";

export const createTeamAction = serverAction(async (actor, { name = "" }, form) => {
  const { id } = await createTeam(actor, parseInput(teamNameSchema, { name }).name, retryKeyOf(form));
  redirect(`/settings/teams/${id}`);
});

export const renameTeamAction = serverAction(async (actor, { id = "", name = "" }) =>
  renameTeam(actor, id, parseInput(teamNameSchema, { name }).name),
);

export const deleteTeamAction = serverAction(async (actor, { id = "" }) => {
  await deleteTeam(actor, id);
  redirect("/settings/teams");
});

export const addToTeamAction = serverAction(async (actor, { id = "", membershipId = "" }) =>
  addToTeam(actor, id, membershipId),
);

export const removeFromTeamAction = serverAction(async (actor, { id = "", membershipId = "" }) =>
  removeFromTeam(actor, id, membershipId),
);

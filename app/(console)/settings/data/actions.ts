"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import { setRetention } from "@/lib/operations/retention/policy";
import { typedDaysSchema } from "@/lib/operations/retention/schemas";
import { parseInput } from "@/lib/platform/input";
import { releaseInputSchema, releaseTasks } from "@/lib/tasks/restored";
import { serverAction } from "../../_server/action";

const fieldsSchema = z.object({ days: typedDaysSchema.nullable().default(null) });

export const releaseTasksAction = serverAction(async (actor, { id, all }) =>
  releaseTasks(actor, parseInput(releaseInputSchema, all ? { all: true } : { taskIds: [id] })),
);

/** With no `days`, everything is kept. */
export const setRetentionAction = serverAction(async (actor, fields) => {
  await setRetention(actor, parseInput(fieldsSchema, fields));
  redirect("/settings/data");
});

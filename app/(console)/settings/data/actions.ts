"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import type { Action } from "@/app/_ui/use-action";
import { setRetention } from "@/lib/operations/retention/policy";
import { typedDaysSchema } from "@/lib/operations/retention/schemas";
import { parseInput } from "@/lib/platform/input";
import { releaseInputSchema, releaseTasks } from "@/lib/tasks/restored";
import { carryOut, perform } from "../../_server/perform";

const fieldsSchema = z.object({ days: typedDaysSchema.nullable().default(null) });

export const releaseTasksAction: Action = async (_, form) =>
  carryOut(form, (actor, { id, all }) =>
    releaseTasks(actor, parseInput(releaseInputSchema, all ? { all: true } : { taskIds: [id] })),
  );

/** With no `days`, everything is kept. */
export const setRetentionAction: Action = async (_, form) =>
  perform(form, async (actor, fields) => {
    await setRetention(actor, parseInput(fieldsSchema, fields));
    redirect("/settings/data");
  });

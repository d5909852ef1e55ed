"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import type { Action } from "@/app/_ui/use-action";
import { setRetention } from "@/lib/operations/retention/policy";
import { typedDaysSchema } from "@/lib/operations/retention/schemas";
import { parseInput } from "@/lib/platform/input";
import { perform } from "../../_server/perform";

const fieldsSchema = z.object({ days: typedDaysSchema.nullable().default(null) });

/** With no `days`, everything is kept. */
export const setRetentionAction: Action = async (_, form) =>
  perform(form, async (actor, fields) => {
    await setRetention(actor, parseInput(fieldsSchema, fields));
    redirect("/settings/data");
  });

"use server";

import type { Action } from "@/app/_ui/use-action";
import { retryJob } from "@/lib/operations/system";
import { carryOut } from "../../_server/perform";

export const retryJobAction: Action = async (_, form) =>
  carryOut(form, (actor, { id = "" }) => retryJob(actor, id));

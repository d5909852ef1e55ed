"use server";

import type { Action } from "@/app/_ui/use-action";
import { signCheckpoint } from "@/lib/operations/audit";
import { carryOut } from "../_server/perform";

export const signCheckpointAction: Action = async (_, form) =>
  carryOut(form, (actor) => signCheckpoint(actor));

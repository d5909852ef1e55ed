"use server";

import { signCheckpoint } from "@/lib/operations/audit";
import { serverAction } from "../_server/action";

export const signCheckpointAction = serverAction(async (actor) => signCheckpoint(actor));

"use server";

import { retryJob } from "@/lib/operations/system";
import { serverAction } from "../../_server/action";

export const retryJobAction = serverAction(async (actor, { id = "" }) => retryJob(actor, id));

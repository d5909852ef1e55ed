"use server";

import { redactCall } from "@/lib/operations/retention/redact-task";
import { byId, serverAction } from "../_server/action";

export const redactCallAction = serverAction(byId(redactCall));

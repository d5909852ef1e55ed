"use server";

import { retryJob } from "@/lib/operations/system";
import { byId, serverAction } from "../../_server/action";

export const retryJobAction = serverAction(byId(retryJob));

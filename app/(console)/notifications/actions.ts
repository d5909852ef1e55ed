"use server";

import { markRead, markSchema } from "@/lib/notifications";
import { parseInput } from "@/lib/platform/input";
import { serverAction } from "../_server/action";

export const markReadAction = serverAction(async (actor, { id, upTo, unread }) =>
  markRead(actor, parseInput(markSchema, { id, upTo, read: !unread })),
);

"use server";

import type { Action } from "@/app/_ui/use-action";
import { markRead, markSchema } from "@/lib/notifications";
import { parseInput } from "@/lib/platform/input";
import { carryOut } from "../_server/perform";

export const markReadAction: Action = async (_, form) =>
  carryOut(form, (actor, { id, upTo, unread }) =>
    markRead(actor, parseInput(markSchema, { id, upTo, read: !unread })),
  );

"use server";

import type { Action } from "@/app/_ui/use-action";
import { markRead, markSchema } from "@/lib/notifications";
import { parseInput } from "@/lib/platform/input";
import { perform } from "../_server/perform";

export const markReadAction: Action = async (_, form) =>
  perform(form, (actor, { id, upTo, unread }) =>
    markRead(actor, parseInput(markSchema, { id, upTo, read: !unread })).then(() => null),
  );

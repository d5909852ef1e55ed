import "server-only";
import { cache } from "react";
import { getItem, type InboxItem } from "@/lib/inbox";
import { currentActor } from "./actor";

export const inboxItem = cache(async (taskId: string): Promise<InboxItem> =>
  getItem(await currentActor(), taskId),
);

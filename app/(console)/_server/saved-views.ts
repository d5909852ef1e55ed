import "server-only";
import { cache } from "react";
import { listViews, type SavedViewView } from "@/lib/inbox";
import { currentActor } from "./actor";

export const savedViews = cache(
  async (): Promise<SavedViewView[]> => (await listViews(await currentActor(), { limit: 200 })).items,
);

import "server-only";
import { cache } from "react";
import { listViews, type SavedViewDetails } from "@/lib/inbox";
import { currentActor } from "./actor";

export const savedViews = cache(
  async (): Promise<SavedViewDetails[]> => (await listViews(await currentActor(), { limit: 200 })).items,
);

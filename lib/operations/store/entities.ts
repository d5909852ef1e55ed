import { type InferEntity, p } from "@mikro-orm/core";
import { column, defineTable } from "@/lib/platform/db/table";

/** One row, by which a start tells this store from a copy of it. check.ts explains how. */
export const StoreIdentity = defineTable("store_identity", {
  properties: {
    id: p.integer().primary().autoincrement(false),
    stamp: p.text(),
    generation: p.integer(),
    seenAt: column.time,
  },
});
export type StoreIdentity = InferEntity<typeof StoreIdentity>;

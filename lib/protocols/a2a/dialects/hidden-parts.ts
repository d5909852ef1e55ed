import type { Part } from "@/lib/model/parts";
import type { JsonObject } from "@/lib/platform/json";
import { field } from "@/lib/platform/loose-json";
import { APPROVAL_REQUEST, APPROVAL_TYPE } from "../extensions";

/** Marks do not always come as parts of their own. These turn what could be one into a part that a dialect reads. */

/** Metadata can be a mark as a whole, or have one under any key. */
export function metadataAsParts(metadata: JsonObject | undefined): Part[] {
  if (!metadata) return [];
  const values = Object.entries(metadata).flatMap(([key, data]) => {
    if (key === APPROVAL_TYPE || (key === APPROVAL_REQUEST && field(data, "action") !== undefined))
      return { data, mediaType: APPROVAL_TYPE };
    return typeof data === "object" ? { data } : [];
  });
  return [{ data: metadata }, ...values];
}

/** The items of a part whose data is a list. */
export function itemsOf({ data }: Part): Part[] {
  return Array.isArray(data) ? data.flatMap((item) => (typeof item === "object" ? { data: item } : [])) : [];
}

import { db } from "@/lib/platform/db";
import { hasCode } from "@/lib/platform/errors";
import { runtime } from "@/lib/platform/runtime";
import { checkDatabase, storeIdOf } from "../store/find";
import { readOwnerRecord, requireOwnObjects } from "../store/owner-record";
import { failure, type CheckResult } from "./finding";

/** What would stop a start: a store that has moved, or another copy's objects. It says nothing when all is well. */
export async function checkStoreIdentity(): Promise<CheckResult[]> {
  try {
    await checkDatabase(runtime().config, {});
    await requireOwnObjects(await readOwnerRecord(await storeIdOf(db())));
    return [];
  } catch (error) {
    if (hasCode(error, "cannot_start"))
      return [failure("Taskbay refuses to start on this store.", error.message)];
    // The check of the object store reports that.
    if (hasCode(error, "unavailable")) return [];
    throw error;
  }
}

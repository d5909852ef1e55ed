import { type CallFilter, getCall, listCalls } from "@/lib/calls";
import type { MemberActor } from "@/lib/platform/actor";
import { asJson, asList, type ExportFiles } from "./archive";

/** A list of calls, and a file for each with its arguments and result. */
export function callEntries(
  reader: MemberActor,
  prefix: string,
  filter: Pick<CallFilter, "taskId" | "decidedBy">,
): ExportFiles {
  return asList(
    `${prefix}call-list`,
    (page) => listCalls(reader, { ...page, ...filter }),
    async function* ({ id }) {
      yield asJson(`${prefix}calls/${id}.json`, await getCall(reader, id));
    },
  );
}

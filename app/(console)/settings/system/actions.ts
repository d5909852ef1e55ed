"use server";

import type { Action } from "@/app/_ui/use-action";
import { retryJob } from "@/lib/operations/system";
import { perform } from "../../_server/perform";

export const retryJobAction: Action = async (_, form) =>
  perform(form, (actor, { id = "" }) => retryJob(actor, id).then(() => null));

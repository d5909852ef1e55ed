"use server";

import { redirect } from "next/navigation";
import type { Action } from "@/app/_ui/use-action";
import { parseInput } from "@/lib/platform/input";
import { parseJson } from "@/lib/platform/json";
import { sendSurfaceAction, surfaceActionSchema } from "@/lib/tasks";
import { carryOut } from "../../../../_server/perform";
import { retryKey } from "../../../../_server/retry-key";
import { draftParts } from "../../../_components/draft-parts";

/** A button of an agent's surface: a message in the task `taskId`, or the start of its follow-up. */
export const pressButtonAction: Action = async (_, form) =>
  carryOut(form, async (actor, { taskId = "", pauseId = null, followsUp, press = "", timestamp }) => {
    const input = parseInput(surfaceActionSchema, {
      press: parseJson(press),
      timestamp,
      pauseId,
      followsUp: followsUp === "true",
    });
    const command = await sendSurfaceAction(
      actor,
      taskId,
      input,
      retryKey(actor.membershipId, [taskId, input]),
      await draftParts(form),
    );
    if (input.followsUp) redirect(`/tasks/${command.taskId}`);
  });

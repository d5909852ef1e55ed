"use server";

import { redirect } from "next/navigation";
import { parseInput } from "@/lib/platform/input";
import { parseJson } from "@/lib/platform/json";
import { sendSurfaceAction, surfaceActionSchema } from "@/lib/tasks";
import { serverAction } from "../../../../_server/action";
import { retryKey } from "../../../../_server/retry-key";
import { draftParts } from "../../../_components/draft-parts";

/** A button of an agent's surface: a message in the task `taskId`, or the start of its follow-up. */
export const pressButtonAction = serverAction(
  async (actor, { taskId = "", pauseId = null, followsUp, press = "", timestamp }, form) => {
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
  },
);

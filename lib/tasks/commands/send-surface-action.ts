import { z } from "zod";
import { A2UI_LIMITS } from "@/lib/a2a/a2ui/limits";
import { ACTION_TOO_LARGE, type Press } from "@/lib/a2a/a2ui/press";
import { actionPart, PACKINGS } from "@/lib/a2a/a2ui/wire";
import { A2UI_TYPES } from "@/lib/a2a/extensions";
import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { excerpt } from "@/lib/platform/json";
import { operableTask } from "../find-task";
import type { CommandView } from "../schemas";
import { sendMessage } from "./send-message";
import { startTask } from "./start-task";

const object = z.record(z.string(), z.unknown());

const pressSchema: z.ZodType<Press> = z.strictObject({
  action: z.strictObject({
    name: z.string(),
    surfaceId: z.string().max(A2UI_LIMITS.nameLength),
    sourceComponentId: z.string().max(A2UI_LIMITS.nameLength),
    context: object,
  }),
  framing: z.strictObject({ mediaType: z.enum(A2UI_TYPES), packing: z.enum(PACKINGS) }),
  data: object.optional(),
});

export const surfaceActionSchema = z.strictObject({
  press: pressSchema,
  timestamp: z.iso.datetime(),
  /** The pause that the person saw; null for none. */
  pauseId: z.string().max(1000).nullable(),
  /** Whether they saw the task finished, and were told that the action starts another. */
  followsUp: z.boolean(),
});

/** An A2UI action is an ordinary message, so grants, the hold and the check before dispatch all apply. */
export async function sendSurfaceAction(
  actor: Actor,
  taskId: string,
  { press, timestamp, pauseId, followsUp }: z.infer<typeof surfaceActionSchema>,
  idempotencyKey?: string,
): Promise<CommandView> {
  if (Buffer.byteLength(JSON.stringify(press)) > A2UI_LIMITS.actionBytes)
    throw new TaskbayError("too_large", `This action was not sent. ${ACTION_TOO_LARGE}`);
  const part = actionPart({ ...press.action, timestamp }, press.framing, press.data);
  if (!followsUp) return sendMessage(actor, taskId, { parts: [part], pauseId }, idempotencyKey);

  const { agentId, remoteContextId } = await operableTask(db(), actor, taskId);
  // The words give the new task its title.
  const parts = [part, { text: `Action: ${excerpt(press.action.name, 100)}` }];
  return startTask(actor, { agentId, inContextOf: remoteContextId && taskId, parts }, idempotencyKey);
}

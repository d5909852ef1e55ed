import { z } from "zod";
import { A2UI_TYPES, actionPart, PACKINGS } from "@/lib/model/a2ui/in-parts";
import { A2UI_LIMITS } from "@/lib/model/a2ui/limits";
import { ACTION_TOO_LARGE, type Press } from "@/lib/model/a2ui/press";
import type { Part } from "@/lib/model/parts";
import type { Actor } from "@/lib/platform/actor";
import { db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { excerpt } from "@/lib/platform/json";
import { operableTask } from "../find-task";
import type { CommandView } from "../schemas";
import { requireValidActions } from "./check-surface-actions";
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
  /** The text and files that the person had written and attached. */
  beside: Part[] = [],
): Promise<CommandView> {
  if (Buffer.byteLength(JSON.stringify(press)) > A2UI_LIMITS.actionBytes)
    throw new TaskbayError("too_large", `This action was not sent. ${ACTION_TOO_LARGE}`);
  const part = actionPart({ ...press.action, timestamp }, press.framing, press.data);
  if (!followsUp) return sendMessage(actor, taskId, { parts: [part, ...beside], pauseId }, idempotencyKey);

  const { agentId, remoteContextId } = await operableTask(db(), actor, taskId);
  await requireValidActions(db(), actor, taskId, [part]);
  // The first words give the new task its title.
  const title = beside.some(({ text }) => text)
    ? []
    : [{ text: `Action: ${excerpt(press.action.name, 100)}` }];
  const parts = [part, ...title, ...beside];
  return startTask(actor, { agentId, inContextOf: remoteContextId && taskId, parts }, idempotencyKey);
}

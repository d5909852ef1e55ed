import { problemWithAction } from "@/lib/model/a2ui/constraints";
import { messagesSentIn } from "@/lib/model/a2ui/in-parts";
import { A2UI_LIMITS } from "@/lib/model/a2ui/limits";
import { childOf } from "@/lib/model/a2ui/pointer";
import type { Part } from "@/lib/model/parts";
import type { Actor } from "@/lib/platform/actor";
import type { Db } from "@/lib/platform/db";
import { TaskbayError } from "@/lib/platform/errors";
import { field, objectField, textField } from "@/lib/platform/loose-json";
import { surfacesOf } from "../surfaces";

/** Refuses an A2UI action with a value that the input for it, on the task's surface, does not take. */
export async function requireValidActions(
  db: Db,
  actor: Actor,
  taskId: string,
  parts: Part[],
): Promise<void> {
  const actions = parts.flatMap(messagesSentIn).filter(({ message }) => objectField(message, "action"));
  if (actions.length === 0) return;
  if (actions.length > A2UI_LIMITS.actionsPerMessage)
    throw new TaskbayError(
      "too_large",
      `A message takes at most ${A2UI_LIMITS.actionsPerMessage} A2UI actions.`,
    );
  const { surfaces } = await surfacesOf(db, actor, taskId);
  for (const { message, sent } of actions) {
    const action = field(message, "action");
    const surface = surfaces.find(({ id }) => id === textField(action, "surfaceId"));
    const pressed = {
      sourceComponentId: textField(action, "sourceComponentId") ?? "",
      context: objectField(action, "context") ?? {},
    };
    const problem = surface && problemWithAction(surface, pressed, childOf(sent?.models, surface.id));
    if (problem) throw new TaskbayError("values_invalid", `This action was not sent. ${problem}`);
  }
}

import { isObject, type JsonObject } from "@/lib/platform/json";
import { problemWithInputs } from "./constraints";
import { draw } from "./draw";
import { asSent, type Edit } from "./edits";
import { Evaluator } from "./evaluate";
import type { Framing, SurfaceAction } from "./in-parts";
import { A2UI_LIMITS, SurfaceError, SurfaceTooLarge } from "./limits";
import type { ButtonEvent } from "./nodes";
import type { Path } from "./pointer";
import type { Surface } from "./replay";

/** A pressed button, as the browser hands it over. It is worked out there, from the data that its reader saw. */
export interface Press {
  action: Omit<SurfaceAction, "timestamp">;
  framing: Framing;
  data?: JsonObject;
}

export const ACTION_TOO_LARGE = `It would send more than ${A2UI_LIMITS.actionBytes / 1024} KiB.`;

/** `read` is where in the data its content came from. Throws SurfaceTooLarge, or SurfaceError as for a value that its input does not take. */
export function press(
  surface: Surface,
  data: unknown,
  { componentId, name, context: asked, scope }: ButtonEvent,
  edits: Edit[] = [],
): { press: Press; read: Path[] } {
  const { id: surfaceId, components, framing, sendDataModel } = surface;
  const evaluator = new Evaluator(data);
  let length = 0;
  // Measured as it grows, since each of many keys may name all of the data.
  function resolve(dynamic: unknown): unknown {
    if (Array.isArray(dynamic)) return dynamic.map(resolve);
    const value = evaluator.value(dynamic, scope) ?? null;
    length += JSON.stringify(value).length;
    if (length > A2UI_LIMITS.actionBytes) throw new SurfaceTooLarge(ACTION_TOO_LARGE);
    return value;
  }
  const entries = Object.entries(isObject(asked) ? asked : {});
  const context = Object.fromEntries(entries.map(([key, dynamic]) => [key, resolve(dynamic)]));
  const named = [...evaluator.read];
  const whole = sendDataModel ? resolve({ path: "/" }) : null;
  const mistyped = [...asSent(edits, surface, evaluator.read).keys()].find((edit) => edit.problem);
  const problem =
    mistyped?.problem ?? problemWithInputs(draw(components, data), { named, whole: sendDataModel });
  if (problem) throw new SurfaceError(problem);
  const action = { name, surfaceId, sourceComponentId: componentId, context };
  return { press: { action, framing, ...(isObject(whole) && { data: whole }) }, read: evaluator.read };
}

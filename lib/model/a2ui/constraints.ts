import { excerpt, isObject } from "@/lib/platform/json";
import { draw } from "./draw";
import { Evaluator } from "./evaluate";
import type { SurfaceAction } from "./in-parts";
import { SurfaceError, SurfaceTooLarge } from "./limits";
import { type ButtonEvent, type InputNode, type Node, nodesIn } from "./nodes";
import { DataWriter, isWithin, overlap, type Path } from "./pointer";
import type { Surface } from "./replay";

/** No action carries a value that its input refuses. The browser and the server both check that. */

/** Where in the data an action's content comes from. */
interface SentData {
  /** What its context names. */
  named: Path[];
  /** Whether all of the data goes along. */
  whole: boolean;
}

/** How many copies of a button in a list are tried as the one that was pressed. */
const MAX_COPIES = 10;

function inputsIn(root: Node): (InputNode & { path: Path })[] {
  return nodesIn(root).flatMap((node) => ("path" in node && node.path ? [{ ...node, path: node.path }] : []));
}

const isEmpty = ({ value }: InputNode): boolean =>
  Array.isArray(value) ? value.length === 0 : value === "" || value === false;

/** Why the action cannot be sent, or null. An empty field stops only a button that names it, and so no "Cancel". */
export function problemWithInputs(root: Node, { named, whole }: SentData): string | null {
  const problems = inputsIn(root)
    .filter((input) => named.some((path) => overlap(path, input.path)) || (whole && !isEmpty(input)))
    .flatMap(({ label, spoken, failed }) =>
      failed.map(
        (message) => `${excerpt(label || spoken.label, 100) || "A field"}: ${excerpt(message, 200)}`,
      ),
    );
  return problems.length > 0 ? problems.slice(0, 5).join(" ") : null;
}

/** The same for an action as it arrives, with `model` if it brings the surface's data. */
export function problemWithAction(
  surface: Surface,
  { sourceComponentId, context }: Pick<SurfaceAction, "sourceComponentId" | "context">,
  model: unknown,
): string | null {
  const data = model ?? surface.data;
  const root = draw(surface.components, data);
  const inputs = inputsIn(root).map(({ path }) => path);

  function problemIfFrom({ context: asked, scope }: ButtonEvent): string | null {
    const [evaluator, writer] = [new Evaluator(data), new DataWriter(data)];
    const named: Path[] = [];
    for (const [key, dynamic] of Object.entries(isObject(asked) ? asked : {})) {
      const path = evaluator.binding(dynamic, scope);
      if (!path || !Object.hasOwn(context, key)) continue;
      writer.write(path, context[key]);
      named.push(path);
    }
    const whole = model !== undefined;
    const unsent = whole ? [] : inputs.filter((input) => !named.some((path) => isWithin(input, path)));
    return problemWithInputs(draw(surface.components, writer.data, { unsent }), { named, whole });
  }

  try {
    const copies = likeliestCopies(root, data, sourceComponentId, context);
    const problems = copies.length <= MAX_COPIES ? copies.map(problemIfFrom) : [];
    return problems.includes(null) ? null : (problems[0] ?? null);
  } catch (error) {
    if (error instanceof SurfaceError || error instanceof SurfaceTooLarge) return null;
    throw error;
  }
}

/** An action does not say in which item of a list its button stood. Its context tells, for example by the item's ID. */
function likeliestCopies(
  root: Node,
  data: unknown,
  componentId: string,
  context: SurfaceAction["context"],
): ButtonEvent[] {
  const evaluator = new Evaluator(data);
  const copies = nodesIn(root).flatMap((node) =>
    node.type === "button" && "componentId" in node.does && node.does.componentId === componentId
      ? [node.does]
      : [],
  );
  const matches = copies.map(
    ({ context: asked, scope }) =>
      Object.entries(isObject(asked) ? asked : {}).filter(
        ([key, dynamic]) => evaluator.value(dynamic, scope) === context[key],
      ).length,
  );
  const most = Math.max(...matches);
  return copies.filter((_, at) => matches[at] === most);
}

import { SurfaceError } from "./limits";
import { childOf, DataWriter, isWithin, overlap, type Path, toPointer, valueAt } from "./pointer";
import type { Surface } from "./replay";

/**
 * What a person has entered, kept apart from the agent's data and laid over it. Until it is sent, no update
 * replaces it. Afterwards it stays until the agent writes that place again.
 */
export interface Edit {
  path: Path;
  /** For each segment, the `id` of the list item that it led to, so that the value follows a moved item. */
  itemIds: unknown[];
  value: unknown;
  /** Why what was typed cannot be sent, where the value alone would not show it. */
  problem?: string;
  /** What the agent had done to this place when the value was sent. */
  sentOver?: string;
}

type AgentData = Pick<Surface, "data" | "writes">;

export function withEdit(
  edits: Edit[],
  surface: AgentData,
  path: Path,
  value: unknown,
  problem?: string,
): Edit[] {
  const itemIds = path.map((segment, at) => {
    const parent = valueAt(surface.data, path.slice(0, at));
    return Array.isArray(parent) ? idOf(childOf(parent, segment)) : undefined;
  });
  const others = edits.filter((edit) => {
    const place = currentPathOf(edit, surface);
    return !place || !isWithin(place, path);
  });
  return [...others, { path, itemIds, value, ...(problem && { problem }) }];
}

/** Those of the edits that an action carries, which read the data at `read`, each as it is once sent. */
export function asSent(edits: Edit[], surface: AgentData, read: Path[]): Map<Edit, Edit> {
  const sent = new Map<Edit, Edit>();
  for (const edit of edits) {
    const place = currentPathOf(edit, surface);
    if (place && read.some((path) => overlap(place, path)))
      sent.set(edit, { ...edit, sentOver: writeFingerprint(place, surface) });
  }
  return sent;
}

export function editedData(surface: AgentData, edits: Edit[]): unknown {
  const writer = new DataWriter(surface.data);
  for (const edit of edits) {
    const place = currentPathOf(edit, surface);
    try {
      if (place) writer.write(place, edit.value);
    } catch (error) {
      // The agent has since put something there that has no such place.
      if (!(error instanceof SurfaceError)) throw error;
    }
  }
  return writer.data;
}

/** Where an edit belongs now; null when its item is gone or the agent has answered it. */
function currentPathOf({ path, itemIds, sentOver }: Edit, surface: AgentData): Path | null {
  const place: Path = [];
  let parent = surface.data;
  for (const [at, segment] of path.entries()) {
    const id = itemIds[at];
    const moved = id !== undefined && idOf(childOf(parent, segment)) !== id;
    const index = moved && Array.isArray(parent) ? parent.findIndex((item) => idOf(item) === id) : -1;
    if (moved && index === -1) return null;
    const step = moved ? String(index) : segment;
    const child = childOf(parent, step);
    if (Array.isArray(parent) && child === undefined && at < path.length - 1) return null;
    place.push(step);
    parent = child;
  }
  return sentOver === undefined || sentOver === writeFingerprint(place, surface) ? place : null;
}

function idOf(item: unknown): string | number | undefined {
  const id = childOf(item, "id");
  return typeof id === "string" || typeof id === "number" ? id : undefined;
}

/** The value counts too, because an artifact that is replaced brings new content in as many messages. */
function writeFingerprint(place: Path, { data, writes }: AgentData): string {
  const counts = [...place, ""].map((_, length) => writes[toPointer(place.slice(0, length))]);
  return JSON.stringify([counts, valueAt(data, place)]);
}

import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { A2UI_VERSION, CATALOGS, type Framing, type SurfaceMessage } from "./in-parts";
import { A2UI_LIMITS, SurfaceError } from "./limits";
import { childOf, DataWriter, readPath, toPointer } from "./pointer";
import { recordFieldBinding, restoreSent } from "./sent-values";

/** What the agent's messages have made of one surface so far. */
export interface Surface {
  id: string;
  components: JsonObject[];
  data: unknown;
  /** How often the agent has written each pointer, which shows a write that left the value as it was. */
  writes: Record<string, number>;
  sendDataModel: boolean;
  framing: Framing;
}

export interface Replay {
  surfaces: Surface[];
  /** What is not shown, and why. */
  problems: string[];
  /** Whether a message was for a surface that none of these created. */
  lacksStart: boolean;
}

interface SurfaceInProgress extends Omit<Surface, "components" | "data"> {
  catalogId: string;
  components: Map<string, JsonObject>;
  fields: Set<string>;
  holders: Set<string>;
  inArtifact?: boolean;
  writer: DataWriter;
  /** The index of its latest message. */
  touched: number;
}

const KINDS = ["createSurface", "updateComponents", "updateDataModel", "deleteSurface"] as const;
const VERSIONS: unknown[] = [A2UI_VERSION, "v0.9.1"];
const MAX_PROBLEMS = 5;

export const TOO_MANY_MESSAGES: Replay = {
  surfaces: [],
  problems: [
    `The agent sent more than ${A2UI_LIMITS.taskMessages} A2UI messages, or more than ${A2UI_LIMITS.taskBytes / 2 ** 20} MiB of them.`,
  ],
  lacksStart: false,
};

class NeverCreated extends SurfaceError {}

/** Applies a task's messages in order. `earlier` ones, from its conversation, count only for surfaces that it changes. */
export function replaySurfaces(own: SurfaceMessage[], earlier: SurfaceMessage[] = []): Replay {
  if (earlier.length + own.length > A2UI_LIMITS.taskMessages) return TOO_MANY_MESSAGES;
  const drafts = new Map<string, SurfaceInProgress>();
  const problems = new Set<string>();
  let lacksStart = false;
  for (const [at, received] of [...earlier, ...own].entries()) {
    try {
      if (received.sent) applySent(drafts, received.message, received.sent.models);
      else apply(drafts, received, at);
    } catch (error) {
      if (!(error instanceof SurfaceError)) throw error;
      if (at < earlier.length || received.sent) continue;
      lacksStart ||= error instanceof NeverCreated;
      if (problems.size < MAX_PROBLEMS) problems.add(`A message was skipped. ${error.message}`);
    }
  }

  const current = [...drafts.values()].filter(({ touched }) => touched >= earlier.length);
  const newest = current.toSorted((one, other) => other.touched - one.touched);
  const shown = new Set(newest.slice(0, A2UI_LIMITS.surfacesShown));
  if (shown.size < current.length)
    problems.add(`Only the ${shown.size} surfaces that changed last are shown, of ${current.length}.`);
  const results = current.filter((draft) => shown.has(draft)).map(finish);
  return {
    surfaces: results.filter((result) => typeof result !== "string"),
    problems: [...problems, ...results.filter((result) => typeof result === "string")],
    lacksStart,
  };
}

function apply(
  drafts: Map<string, SurfaceInProgress>,
  { message, framing, inArtifact }: SurfaceMessage,
  at: number,
): void {
  const { kind, body } = readMessage(message);
  const id = idIn(body.surfaceId);
  const draft = drafts.get(id);
  if (kind === "deleteSurface") return void drafts.delete(id);
  if (kind === "createSurface") {
    // The specification forbids creating a surface twice, but agents do it with each turn, to start it anew.
    const writes = draft?.writes ?? {};
    countWrite(writes, "");
    return void drafts.set(id, {
      id,
      catalogId: typeof body.catalogId === "string" ? body.catalogId : "",
      components: new Map(),
      fields: new Set(),
      holders: new Set(),
      inArtifact,
      writer: new DataWriter({}),
      writes,
      sendDataModel: body.sendDataModel === true,
      framing,
      touched: at,
    });
  }
  if (!draft) throw new NeverCreated(`The surface “${excerpt(id, 60)}” was never created.`);
  if (kind === "updateComponents") updateComponents(draft, body);
  else updateData(draft, body);
  draft.touched = at;
  draft.inArtifact ||= inArtifact;
}

function applySent(drafts: Map<string, SurfaceInProgress>, message: unknown, models: unknown): void {
  const action = childOf(message, "action");
  if (!isObject(action)) return;
  const draft = drafts.get(idIn(action.surfaceId));
  // Otherwise what was sent could be put back over the agent's correction of it.
  if (draft && !draft.inArtifact) restoreSent(draft, action, childOf(models, draft.id));
}

function readMessage(message: unknown): { kind: (typeof KINDS)[number]; body: JsonObject } {
  if (isObject(message) && VERSIONS.includes(message.version ?? A2UI_VERSION)) {
    const [kind, another] = KINDS.filter((name) => name in message);
    const body = kind && message[kind];
    if (kind && !another && isObject(body)) return { kind, body };
  }
  throw new SurfaceError("It is not one of the four messages of A2UI 0.9.");
}

function updateComponents(draft: SurfaceInProgress, { components }: JsonObject): void {
  if (!Array.isArray(components) || !components.every(isObject))
    throw new SurfaceError("Its components are not a list of objects.");
  const named = components.map((component) => [idIn(component.id), component] as const);
  for (const [id, component] of named) {
    draft.components.set(id, component);
    recordFieldBinding(draft, component);
  }
}

function updateData({ writer, writes }: SurfaceInProgress, { path: pointer = "/", value }: JsonObject): void {
  if (typeof pointer !== "string") throw new SurfaceError("Its path is not text.");
  const path = readPath(pointer);
  writer.write(path, value);
  countWrite(writes, toPointer(path));
}

function countWrite(writes: Surface["writes"], pointer: string): void {
  writes[pointer] = (writes[pointer] ?? 0) + 1;
}

function idIn(value: unknown): string {
  if (typeof value === "string" && value.length <= A2UI_LIMITS.nameLength) return value;
  throw new SurfaceError(`An ID is missing, or longer than ${A2UI_LIMITS.nameLength} characters.`);
}

/** The surface, or why it is not shown. */
function finish(draft: SurfaceInProgress): Surface | string {
  const { id, catalogId, components, writer, writes, sendDataModel, framing } = draft;
  const name = `The surface “${excerpt(id, 60)}”`;
  if (!CATALOGS.includes(catalogId))
    return `${name} needs the catalog “${excerpt(catalogId, 120)}”, and Taskbay has only the Basic Catalog.`;
  const content = { components: [...components.values()], data: writer.data ?? {} };
  if (Buffer.byteLength(JSON.stringify(content)) > A2UI_LIMITS.surfaceBytes)
    return `${name} is larger than ${A2UI_LIMITS.surfaceBytes / 2 ** 20} MiB.`;
  return { id, ...content, writes, sendDataModel, framing };
}

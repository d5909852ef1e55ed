import { isObject, type JsonObject } from "@/lib/platform/json";
import { field } from "@/lib/platform/loose-json";
import { dataOfType, type Part } from "../parts";

/** How A2UI travels in the parts of a message. */

/** The second is the earlier name, which agents still use. */
export const A2UI_TYPES = ["application/a2ui+json", "application/json+a2ui"] as const;

export const A2UI_VERSION = "v0.9";

export const BASIC_CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
/** Agents still ask for the Basic Catalog by its earlier ID. */
export const CATALOGS = [BASIC_CATALOG, "https://a2ui.org/specification/v0_9/basic_catalog.json"];

export const PACKINGS = ["list", "wrapper", "single"] as const;

/**
 * The specification wants a list of messages in each part, but a data part of A2A 0.3 is an object, so many
 * agents wrap the list, or send and expect one message a part. An agent is answered the way it spoke.
 */
export interface Framing {
  mediaType: (typeof A2UI_TYPES)[number];
  packing: (typeof PACKINGS)[number];
}

export interface SurfaceMessage {
  message: unknown;
  framing: Framing;
  /** Then it is not known which of a person's actions it came after. */
  inArtifact?: boolean;
  /** Only on a person's message: the data that went with it, by surface. */
  sent?: { models: unknown };
}

const typeOf = (part: Part): Framing["mediaType"] | undefined =>
  A2UI_TYPES.find((type) => dataOfType([part], type).length > 0);

export const isA2ui = (part: Part): boolean => typeOf(part) !== undefined;

export function surfaceMessagesIn(part: Part): SurfaceMessage[] {
  const mediaType = typeOf(part);
  if (!mediaType) return [];
  const { data } = part;
  // `messages` is A2UI's own wrapper for a list, and `value` is what the A2A SDKs put one in for 0.3.
  const list = isObject(data) ? (data.messages ?? data.value) : data;
  if (!Array.isArray(list)) return [{ message: data, framing: { mediaType, packing: "single" } }];
  const framing: Framing = { mediaType, packing: isObject(data) && data.messages ? "wrapper" : "list" };
  return list.map((message: unknown) => ({ message, framing }));
}

/** Whether it holds actions and nothing else, so that no agent could read it as the values of a form. */
export function isSurfaceActionPart(part: Part): boolean {
  const only = (value: unknown, ...keys: string[]): boolean =>
    isObject(value) && Object.keys(value).every((key) => keys.includes(key));
  const messages = surfaceMessagesIn(part);
  return (
    messages.length > 0 &&
    (messages[0]?.framing.packing === "single" || Array.isArray(part.data) || only(part.data, "messages")) &&
    messages.every(({ message }) => only(message, "version", "action") && isObject(field(message, "action")))
  );
}

export function messagesSentIn(part: Part): SurfaceMessage[] {
  const models = field(part.metadata?.a2uiClientDataModel, "surfaces");
  // With the first alone, so that a list of actions does not multiply the work on it.
  return surfaceMessagesIn(part).map((one, at) => ({
    ...one,
    sent: { models: at === 0 ? models : undefined },
  }));
}

/** What a pressed button tells the agent. */
export interface SurfaceAction {
  name: string;
  surfaceId: string;
  sourceComponentId: string;
  timestamp: string;
  context: JsonObject;
}

/** A command keeps only parts, so the data that a surface asked to get back travels in the part's metadata. */
export function actionPart(action: SurfaceAction, { mediaType, packing }: Framing, data?: JsonObject): Part {
  const message = { version: A2UI_VERSION, action };
  const model = data && { version: A2UI_VERSION, surfaces: { [action.surfaceId]: data } };
  return {
    data: { list: [message], wrapper: { messages: [message] }, single: message }[packing],
    mediaType,
    metadata: { mimeType: mediaType, ...(model && { a2uiClientDataModel: model }) },
  };
}

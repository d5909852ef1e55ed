import { isObject, type JsonObject } from "@/lib/platform/json";
import { dateProblem } from "./dates";
import { SurfaceError } from "./limits";
import {
  ALIGNS,
  type Checks,
  type Input,
  JUSTIFIES,
  type Node,
  type NodeOf,
  type NodeContent,
  TEXT_VARIANTS,
} from "./nodes";
import type { Path } from "./pointer";

/** One component at one place in the tree. */
export interface ComponentContext {
  id: string;
  scope: Path;
  /** Whether local time is the reader's. */
  knowsZone: boolean;
  text(dynamic: unknown): string;
  number(dynamic: unknown): number | undefined;
  list(dynamic: unknown): unknown[];
  truth(dynamic: unknown): boolean | null;
  value(dynamic: unknown): unknown;
  binding(dynamic: unknown): Path | null;
  /** Counts things that are drawn like components without being any. */
  count(nodes: number): void;
  child(id: unknown): Node;
  children(list: unknown): Node[];
}

type ComponentBuilder = (props: JsonObject, place: ComponentContext) => NodeContent;

/** The components of the Basic Catalog. */
export const CATALOG = new Map<string, ComponentBuilder>(
  Object.entries<ComponentBuilder>({
    Text: ({ text, variant }, place) => ({
      type: "text",
      text: place.text(text),
      variant: choiceOrDefault(TEXT_VARIANTS, variant),
    }),
    Image: media("Image"),
    Video: media("Video"),
    AudioPlayer: media("Audio"),
    Icon({ name }, place) {
      const icon = place.value(name);
      return isObject(icon)
        ? { type: "icon", name: "", svgPath: place.text(icon.svgPath) }
        : { type: "icon", name: place.text(icon), svgPath: "" };
    },
    Divider: ({ axis }) => ({ type: "divider", vertical: axis === "vertical" }),
    Row: (props, place) => stack(props, place, { horizontal: true, isList: false }),
    Column: (props, place) => stack(props, place, { horizontal: false, isList: false }),
    List: (props, place) =>
      stack(props, place, { horizontal: props.direction === "horizontal", isList: true }),
    Card: ({ child }, place) => ({ type: "card", child: place.child(child) }),
    Tabs: ({ tabs }, place) => ({
      type: "tabs",
      tabs: objects(tabs, place).map(({ title, child }) => ({
        title: place.text(title),
        child: place.child(child),
      })),
    }),
    Modal: ({ trigger, content }, place) => ({
      type: "modal",
      trigger: place.child(trigger),
      content: place.child(content),
    }),
    Button: (props, place) => ({
      type: "button",
      does: readAction(props.action, place),
      child: place.child(props.child),
      variant: choiceOrDefault(["default", "primary", "borderless"], props.variant),
      ...checks(props, place),
    }),
    TextField(props, place) {
      const field = input(props, place, place.text(props.value));
      if (props.validationRegexp) field.unchecked.push("It must match a pattern.");
      const variant = choiceOrDefault(["shortText", "longText", "number", "obscured"], props.variant);
      if (variant === "number" && field.value.trim() && place.number(field.value) === undefined)
        field.failed.push("Enter a number.");
      return { type: "textField", variant, ...field };
    },
    CheckBox: (props, place) => ({
      type: "checkBox",
      ...input(props, place, place.truth(props.value) === true),
    }),
    ChoicePicker(props, place) {
      const listed = objects(props.options, place);
      place.count(listed.length);
      const options = listed.map(({ label, value }) => ({
        label: place.text(label),
        value: place.text(value),
      }));
      const multiple = props.variant === "multipleSelection";
      const field = input(props, place, place.list(props.value).map(place.text));
      const [offered, chosen] = [new Set(options.map(({ value }) => value)), field.value.filter(Boolean)];
      if (offered.size > 0 && chosen.some((value) => !offered.has(value)))
        field.failed.push("Choose from the options.");
      else if (!multiple && chosen.length > 1) field.failed.push("Choose only one.");
      return {
        type: "choicePicker",
        options,
        multiple,
        chips: props.displayStyle === "chips",
        filterable: props.filterable === true,
        ...field,
      };
    },
    Slider(props, place) {
      const [min = 0, max = 100] = [props.min, props.max].map(place.number);
      const field = input(props, place, place.number(props.value) ?? min);
      if (field.value < min || field.value > max) field.failed.push(`Choose from ${min} to ${max}.`);
      return { type: "slider", min, max, ...field };
    },
    DateTimeInput(props, place) {
      const [date, time] = [props.enableDate === true, props.enableTime === true];
      const kind = date === time ? "datetime-local" : date ? "date" : "time";
      const range = { kind, min: place.text(props.min), max: place.text(props.max) } as const;
      const field = input(props, place, place.text(props.value));
      const problem = dateProblem(field.value, range, place.knowsZone);
      if (problem) field.failed.push(problem);
      return { type: "dateTime", ...range, ...field };
    },
  }),
);

/** A hint that is missing or unknown gives way to the first choice, which is the catalog's default. */
function choiceOrDefault<const Choice>(choices: readonly [Choice, ...Choice[]], given: unknown): Choice {
  return choices.find((choice) => choice === given) ?? choices[0];
}

function objects(list: unknown, place: ComponentContext): JsonObject[] {
  return place.list(list).filter(isObject);
}

function media(medium: NodeOf<"media">["medium"]): ComponentBuilder {
  return ({ url, description }, place) => ({
    type: "media",
    medium,
    url: place.text(url),
    description: place.text(description),
  });
}

function stack(
  props: JsonObject,
  place: ComponentContext,
  kind: { horizontal: boolean; isList: boolean },
): NodeContent {
  return {
    type: "stack",
    ...kind,
    justify: choiceOrDefault(JUSTIFIES, props.justify),
    align: choiceOrDefault(ALIGNS, props.align),
    children: place.children(props.children),
  };
}

function input<Value>(props: JsonObject, place: ComponentContext, value: Value): Input<Value> {
  const path = place.binding(props.value);
  return { label: place.text(props.label), value, path: path?.length ? path : null, ...checks(props, place) };
}

function checks(props: JsonObject, place: ComponentContext): Checks {
  const result: Checks = { failed: [], unchecked: [] };
  for (const check of objects(props.checks, place)) {
    // The specification's own prose puts the call beside the message, where its schema has `condition`.
    const truth = place.truth(check.condition ?? check);
    place.count(1);
    if (truth !== true)
      result[truth === null ? "unchecked" : "failed"].push(
        place.text(check.message) || "It must pass a check.",
      );
  }
  return result;
}

function readAction(action: unknown, place: ComponentContext): NodeOf<"button">["does"] {
  const { event, functionCall } = isObject(action) ? action : {};
  if (isObject(event) && typeof event.name === "string")
    return { componentId: place.id, name: event.name, context: event.context, scope: place.scope };
  if (isObject(functionCall) && functionCall.call === "openUrl" && isObject(functionCall.args)) {
    const url = place.text(functionCall.args.url);
    if (/^https?:\/\//i.test(url) && URL.canParse(url)) return { url };
    throw new SurfaceError("Its link is not a web address.");
  }
  throw new SurfaceError("Its action is neither an event nor openUrl.");
}

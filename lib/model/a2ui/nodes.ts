import type { DateKind } from "./dates";
import type { Path } from "./pointer";

/** A surface as it is drawn: its components with every reference followed and every value worked out. */

export const TEXT_VARIANTS = ["body", "caption", "h1", "h2", "h3", "h4", "h5"] as const;
export const ALIGNS = ["stretch", "start", "center", "end"] as const;
export const JUSTIFIES = [
  "start",
  "center",
  "end",
  "spaceBetween",
  "spaceAround",
  "spaceEvenly",
  "stretch",
] as const;

export interface Checks {
  /** The messages of the checks that fail, and of the limits that an input's value breaks. */
  failed: string[];
  /** Those of the checks that Taskbay does not run. */
  unchecked: string[];
}

export interface Input<Value> extends Checks {
  label: string;
  value: Value;
  /** Null when the value is not bound to the data. */
  path: Path | null;
}

/** An event's context is worked out only when its button is pressed. */
export interface ButtonEvent {
  componentId: string;
  name: string;
  context: unknown;
  scope: Path;
}

export type NodeContent =
  | { type: "placeholder"; reason: string }
  | { type: "text"; text: string; variant: (typeof TEXT_VARIANTS)[number] }
  | { type: "media"; medium: "Image" | "Video" | "Audio"; url: string; description: string }
  | { type: "icon"; name: string; svgPath: string }
  | { type: "divider"; vertical: boolean }
  | {
      type: "stack";
      horizontal: boolean;
      isList: boolean;
      justify: (typeof JUSTIFIES)[number];
      align: (typeof ALIGNS)[number];
      children: Node[];
    }
  | { type: "card"; child: Node }
  | { type: "tabs"; tabs: { title: string; child: Node }[] }
  | { type: "modal"; trigger: Node; content: Node }
  | ({
      type: "button";
      child: Node;
      variant: "default" | "primary" | "borderless";
      does: ButtonEvent | { url: string };
    } & Checks)
  | ({ type: "textField"; variant: "shortText" | "longText" | "number" | "obscured" } & Input<string>)
  | ({ type: "checkBox" } & Input<boolean>)
  | ({
      type: "choicePicker";
      options: { label: string; value: string }[];
      multiple: boolean;
      chips: boolean;
      filterable: boolean;
    } & Input<string[]>)
  | ({ type: "slider"; min: number; max: number } & Input<number>)
  | ({ type: "dateTime"; kind: DateKind; min: string; max: string } & Input<string>);

export type Node = NodeContent & {
  /** Tells it from its siblings, and stays the same when the agent adds others. */
  key: string;
  weight: number;
  /** For assistive technology. */
  spoken: { label: string; description: string };
};

export type NodeOf<Type extends NodeContent["type"]> = Extract<Node, { type: Type }>;

export type InputNode = Extract<Node, { path: Path | null }>;

/** The node and all that is drawn inside it, apart from the captions of buttons. */
export function nodesIn(node: Node): Node[] {
  return [node, ...childrenOf(node).flatMap(nodesIn)];
}

function childrenOf(node: Node): Node[] {
  if (node.type === "stack") return node.children;
  if (node.type === "tabs") return node.tabs.map(({ child }) => child);
  if (node.type === "modal") return [node.content];
  return node.type === "card" ? [node.child] : [];
}

import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { CATALOG, type ComponentContext } from "./catalog";
import { Evaluator } from "./evaluate";
import { A2UI_LIMITS, SurfaceError, SurfaceTooLarge } from "./limits";
import type { Node } from "./nodes";
import { type Path, toPointer } from "./pointer";

/** How the server sees a surface: without the reader's time zone, and without what they entered at `unsent`. */
interface ServerView {
  unsent: Path[];
}

/** The tree under the component `root`, for one state of the data. It never throws on what an agent sent. */
export function draw(components: JsonObject[], data: unknown, onServer?: ServerView): Node {
  try {
    return new Drawing(components, data, onServer).node("root", [], "root");
  } catch (error) {
    if (error instanceof SurfaceTooLarge)
      return placeholder("root", `This surface is too large. ${error.message}`);
    throw error;
  }
}

function placeholder(key: string, reason: string): Node {
  return { type: "placeholder", reason, key, weight: 0, spoken: { label: "", description: "" } };
}

class Drawing {
  private readonly components: Map<unknown, JsonObject>;
  private readonly evaluator: Evaluator;
  /** The components being drawn, from the root down. One may return for other data, as in a tree of folders. */
  private readonly open: { id: string; pointer: string }[] = [];
  private nodes = 0;

  constructor(
    components: JsonObject[],
    data: unknown,
    private readonly onServer?: ServerView,
  ) {
    this.components = new Map(components.map((component) => [component.id, component]));
    this.evaluator = new Evaluator(data, onServer?.unsent);
  }

  node(id: unknown, scope: Path, key: string): Node {
    this.count(1);
    if (typeof id !== "string") return placeholder(key, "A component's child is not an ID.");
    this.evaluator.spend(id.length);
    const props = this.components.get(id);
    const name = `“${excerpt(id, 60)}”`;
    if (!props) return placeholder(key, `The agent has not sent the component ${name}.`);
    const type = typeof props.component === "string" ? props.component : "";
    const pointer = toPointer(scope);
    this.evaluator.spend(type.length + pointer.length);
    const read = CATALOG.get(type);
    if (!read) return placeholder(key, `“${excerpt(type, 60)}” is not a component of the Basic Catalog.`);
    if (this.open.some((outer) => outer.id === id && outer.pointer === pointer))
      return placeholder(key, `${type} ${name} contains itself.`);
    if (this.open.length >= A2UI_LIMITS.depth)
      return placeholder(key, `${type} ${name} is nested more than ${A2UI_LIMITS.depth} deep.`);

    this.open.push({ id, pointer });
    try {
      const place = this.place(id, scope);
      const { label, description } = isObject(props.accessibility) ? props.accessibility : {};
      return {
        ...read(props, place),
        key,
        weight: Math.max(place.number(props.weight) ?? 0, 0),
        spoken: { label: place.text(label), description: place.text(description) },
      };
    } catch (error) {
      if (error instanceof SurfaceError) return placeholder(key, `${type} ${name}: ${error.message}`);
      throw error;
    } finally {
      this.open.pop();
    }
  }

  private place(id: string, scope: Path): ComponentContext {
    const { evaluator } = this;
    return {
      id,
      scope,
      knowsZone: !this.onServer,
      text: (dynamic) => evaluator.text(dynamic, scope),
      number: (dynamic) => evaluator.number(dynamic, scope),
      list: (dynamic) => evaluator.list(dynamic, scope),
      truth: (dynamic) => evaluator.truth(dynamic, scope),
      value: (dynamic) => evaluator.value(dynamic, scope),
      binding: (dynamic) => evaluator.binding(dynamic, scope),
      count: (nodes) => this.count(nodes),
      child: (child) => this.node(child, scope, typeof child === "string" ? child : ""),
      children: (list) => this.children(list, scope),
    };
  }

  private children(list: unknown, scope: Path): Node[] {
    const path = this.evaluator.binding(list, scope);
    if (path && isObject(list)) {
      const items = this.evaluator.value(list, scope);
      if (!Array.isArray(items)) return [];
      return items.map((_, at) => this.node(list.componentId, [...path, String(at)], String(at)));
    }
    if (!Array.isArray(list)) throw new SurfaceError("Its children are neither a list nor a template.");
    const copies = new Map<string, number>();
    return list.map((child: unknown) => {
      const id = typeof child === "string" ? child : "";
      const copy = copies.get(id) ?? 0;
      copies.set(id, copy + 1);
      return this.node(child, scope, `${copy}/${id}`);
    });
  }

  private count(nodes: number): void {
    this.nodes += nodes;
    if (this.nodes > A2UI_LIMITS.nodes)
      throw new SurfaceTooLarge(`It has more than ${A2UI_LIMITS.nodes} components.`);
  }
}

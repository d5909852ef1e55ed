import { isObject, type JsonObject } from "@/lib/platform/json";
import { A2UI_LIMITS, SurfaceError } from "./limits";

/** A place in a surface's data. */
export type Path = string[];

type Container = JsonObject | unknown[];

const INDEX = /^(0|[1-9]\d*)$/;

/** A JSON Pointer as A2UI has it: "/" is the whole, and one with no slash in front starts at `scope`. */
export function readPath(pointer: string, scope: Path = []): Path {
  if (pointer.length > A2UI_LIMITS.nameLength)
    throw new SurfaceError(`A path is longer than ${A2UI_LIMITS.nameLength} characters.`);
  const segments = pointer
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
  const path = pointer.startsWith("/") ? segments : [...scope, ...segments];
  if (path.length > A2UI_LIMITS.depth)
    throw new SurfaceError(`A path has more than ${A2UI_LIMITS.depth} segments.`);
  if (path.includes("__proto__")) throw new SurfaceError("A path names __proto__.");
  return path;
}

export function toPointer(path: Path): string {
  return path.map((segment) => `/${segment.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((segment, at) => path[at] === segment);
}

export function childOf(parent: unknown, segment: string): unknown {
  if (Array.isArray(parent)) return INDEX.test(segment) ? parent[Number(segment)] : undefined;
  return isObject(parent) && Object.hasOwn(parent, segment) ? parent[segment] : undefined;
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce(childOf, data);
}

/** Changes data without touching the original. Each container is copied once, however often it is written. */
export class DataWriter {
  private readonly copies = new WeakSet<Container>();

  constructor(public data: unknown) {}

  /** Undefined removes. A refused write changes nothing. */
  write(path: Path, value: unknown): void {
    if (value === undefined && valueAt(this.data, path) === undefined) return;
    this.data = this.written(this.data, path, value);
  }

  private written(current: unknown, [segment, ...rest]: Path, value: unknown): unknown {
    if (segment === undefined) return value;
    const parent = this.own(current, segment);
    // A gap would let one short message make a list of any length.
    if (Array.isArray(parent) && !(INDEX.test(segment) && Number(segment) <= parent.length))
      throw new SurfaceError("A path names neither an item of its list nor the next one.");
    const child = this.written(childOf(parent, segment), rest, value);
    if (Array.isArray(parent)) parent[Number(segment)] = child ?? null;
    else if (child === undefined) delete parent[segment];
    else parent[segment] = child;
    return parent;
  }

  private own(value: unknown, segment: string): Container {
    const container = Array.isArray(value) || isObject(value) ? value : segment === "0" ? [] : {};
    if (this.copies.has(container)) return container;
    const copy = Array.isArray(container) ? [...container] : { ...container };
    this.copies.add(copy);
    return copy;
  }
}

/** Whether one of the two places holds the other. */
export function overlap(one: Path, other: Path): boolean {
  return isWithin(one, other) || isWithin(other, one);
}

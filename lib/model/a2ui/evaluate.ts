import { excerpt, isObject, type JsonObject } from "@/lib/platform/json";
import { FUNCTIONS } from "./functions";
import { A2UI_LIMITS, SurfaceError, SurfaceTooLarge } from "./limits";
import { isWithin, type Path, readPath, valueAt } from "./pointer";
import { readTemplate } from "./template";

/** Formatting a number, or refusing a call, costs far more than reading a character. */
const STEPS_PER_CALL = 25;

/** Works out an agent's dynamic values against one state of the data, within one allowance of steps. */
export class Evaluator {
  /** Every place in the data that has been read. */
  readonly read: Path[] = [];
  private steps = 0;
  private depth = 0;

  /** `unknown` lists places whose content is not known. Nothing that depends on one is worked out. */
  constructor(
    private readonly data: unknown,
    private readonly unknown: Path[] = [],
  ) {}

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > A2UI_LIMITS.steps)
      throw new SurfaceTooLarge(`It takes more than ${A2UI_LIMITS.steps} characters and steps to work out.`);
  }

  /** Where a value is bound to, or null for a literal or a call. */
  binding(dynamic: unknown, scope: Path): Path | null {
    if (!isObject(dynamic) || typeof dynamic.path !== "string") return null;
    this.spend(dynamic.path.length + scope.length);
    return readPath(dynamic.path, scope);
  }

  value(dynamic: unknown, scope: Path): unknown {
    this.spend(1);
    const path = this.binding(dynamic, scope);
    if (path) {
      if (this.unknown.some((place) => isWithin(path, place)))
        throw new SurfaceError("Its value is not known.");
      this.read.push(path);
      return valueAt(this.data, path);
    }
    if (!isObject(dynamic) || typeof dynamic.call !== "string") return dynamic;
    const { call, args } = dynamic;
    this.spend(STEPS_PER_CALL + call.length);
    // A template can come from the data, and so call itself.
    if (this.depth >= A2UI_LIMITS.depth) throw new SurfaceError("An expression is nested too deeply.");
    this.depth++;
    try {
      return this.call(call, isObject(args) ? args : {}, scope);
    } finally {
      this.depth--;
    }
  }

  text(dynamic: unknown, scope: Path): string {
    const value = this.value(dynamic, scope) ?? "";
    const text = typeof value === "string" ? value : JSON.stringify(value);
    this.spend(text.length);
    return text;
  }

  number(dynamic: unknown, scope: Path): number | undefined {
    const value = this.value(dynamic, scope);
    if (typeof value !== "string") return typeof value === "number" ? value : undefined;
    this.spend(value.length);
    return value.trim() !== "" && Number.isFinite(Number(value)) ? Number(value) : undefined;
  }

  list(dynamic: unknown, scope: Path): unknown[] {
    const value = this.value(dynamic, scope) ?? [];
    const items = Array.isArray(value) ? value : [value];
    this.spend(items.length);
    return items;
  }

  /** Null when the answer hangs on something that Taskbay does not run, such as a regular expression. */
  truth(dynamic: unknown, scope: Path): boolean | null {
    try {
      const value = this.value(dynamic, scope);
      return value === null && isObject(dynamic) && "call" in dynamic ? null : Boolean(value);
    } catch (error) {
      if (error instanceof SurfaceError) return null;
      throw error;
    }
  }

  private call(name: string, args: JsonObject, scope: Path): unknown {
    if (name === "formatString")
      return readTemplate(this.text(args.value, scope))
        .map((piece) => this.text(piece, scope))
        .join("");
    if (name === "not") {
      const truth = this.truth(args.value, scope);
      return truth === null ? null : !truth;
    }
    if (name === "and" || name === "or") {
      const decisive = name === "or";
      const truths = this.list(args.values, scope).map((one) => this.truth(one, scope));
      return truths.includes(decisive) ? decisive : truths.includes(null) ? null : !decisive;
    }
    const run = FUNCTIONS.get(name);
    if (!run) throw new SurfaceError(`Taskbay does not run the function “${excerpt(name, 40)}”.`);
    return run({
      value: (key) => this.value(args[key], scope),
      text: (key) => this.text(args[key], scope),
      number: (key) => this.number(args[key], scope),
    });
  }
}

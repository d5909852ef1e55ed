import { use, useId, useState } from "react";
import type { Input, Node } from "@/lib/model/a2ui/nodes";
import { SurfaceControls } from "./controls";

interface InputState<Value> {
  value: Value;
  /** With a `problem`, no action takes the value. */
  change(value: Value, problem?: string): void;
  /** For `CheckMessages`. */
  messages: { id: string; node: Node & Input<Value>; failed: string[] };
  /** For the control. */
  about: {
    "aria-label": string | undefined;
    "aria-describedby": string;
    "aria-invalid": boolean;
    onBlur(): void;
  };
}

/** An input's value goes to the surface's data if it is bound, and otherwise stays here. */
export function useInput<Value>(node: Node & Input<Value>): InputState<Value> {
  const { enter } = use(SurfaceControls);
  const id = useId();
  const [own, setOwn] = useState<Value>();
  const [problem, setProblem] = useState<string>();
  const [visited, setVisited] = useState(false);
  // A form does not open with complaints about fields that nobody has reached.
  const failed = problem ? [problem] : visited || own !== undefined ? node.failed : [];
  return {
    value: node.path ? node.value : (own ?? node.value),
    change(value, refusal) {
      setOwn(value);
      setProblem(refusal);
      if (node.path) enter(node.path, value, refusal && `${node.label || "A field"}: ${refusal}`);
    },
    messages: { id, node, failed },
    about: {
      "aria-label": node.label ? undefined : node.spoken.label || "Value",
      "aria-describedby": id,
      "aria-invalid": failed.length > 0,
      onBlur: () => setVisited(true),
    },
  };
}

import { createContext } from "react";
import type { ButtonEvent } from "@/lib/model/a2ui/nodes";
import type { Path } from "@/lib/model/a2ui/pointer";

/** What a component can do to the surface that it is part of. */
export interface Controls {
  enter(path: Path, value: unknown, problem?: string): void;
  send(event: ButtonEvent): void;
  canSend: boolean;
  /** Whether texts are shown as they were sent, and not as Markdown. */
  asSource: boolean;
}

export const SurfaceControls = createContext<Controls>({
  enter() {},
  send() {},
  canSend: false,
  asSource: false,
});

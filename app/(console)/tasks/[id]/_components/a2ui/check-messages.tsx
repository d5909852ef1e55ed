import type { ReactNode } from "react";
import type { Checks, Node } from "@/lib/model/a2ui/nodes";

interface Props {
  id: string;
  node: Node & Checks;
  /** The failures to show by now. */
  failed: string[];
  /** For a button, whose failed checks say what is still to do and not what is wrong. */
  quiet?: boolean;
  hint?: string;
}

export function CheckMessages({ id, node: { unchecked, spoken }, failed, quiet, hint }: Props): ReactNode {
  const hints = [spoken.description, hint, ...unchecked.map((message) => `Not checked here: ${message}`)];
  return (
    <div id={id} className="mt-1 text-xs text-ink-2 empty:hidden">
      {failed.map((message, at) => (
        <p key={at} dir="auto" className={quiet ? undefined : "text-danger"}>
          {message}
        </p>
      ))}
      {hints.map((text, at) => text && <p key={at}>{text}</p>)}
    </div>
  );
}

import { type ReactNode, useId } from "react";
import { Button, type Look } from "./button";

interface Props {
  trigger: ReactNode;
  look?: Look;
  title: string;
  text: string;
  /** The form that does it. */
  children: ReactNode;
}

/** A second step for what cannot be undone. A native popover, so it needs no script. */
export function Confirm({ trigger, look, title, text, children }: Props): ReactNode {
  const id = useId();
  return (
    <>
      <Button type="button" look={look} popoverTarget={id}>
        {trigger}
      </Button>
      <div id={id} popover="auto" role="dialog" aria-label={title} className="popover w-96 space-y-2">
        <p className="text-md font-semibold">{title}</p>
        <p className="text-ink-2">{text}</p>
        <div className="flex flex-wrap justify-end gap-2 pt-3">
          <Button type="button" popoverTarget={id} popoverTargetAction="hide">
            Go back
          </Button>
          {children}
        </div>
      </div>
    </>
  );
}

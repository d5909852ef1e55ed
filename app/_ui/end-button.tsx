import type { ReactNode } from "react";
import { Confirm } from "./confirm";
import type { Action } from "./use-action";

interface Props {
  action: Action;
  id: string;
  verb: string;
  what: string;
  consequence: string;
}

/** Removes, revokes or deletes, after asking. */
export function RemoveButton({ action, id, verb, what, consequence }: Props): ReactNode {
  return (
    <Confirm
      trigger={verb}
      look="quiet"
      title={`${verb} ${what}?`}
      text={consequence}
      yes={verb}
      action={action}
      fields={{ id }}
    />
  );
}

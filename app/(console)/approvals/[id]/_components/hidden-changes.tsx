import type { ReactNode } from "react";
import { Exact } from "@/app/_ui/exact";
import { Notice } from "@/app/_ui/notice";
import type { EditToConfirm } from "../../actions";

/** Only a form that has shown this can save the edit. */
export function HiddenChanges({ hiddenChanges, digest }: EditToConfirm): ReactNode {
  return (
    <Notice tone="warning" role="alert" title="Not saved yet. Check what would be sent">
      <input type="hidden" name="confirmed" value={digest} />
      <ul tabIndex={0} aria-label="What would be sent" className="max-h-32 overflow-y-auto">
        {hiddenChanges.map(({ label, what }, at) => (
          <li key={at}>
            <span className="font-medium">
              <Exact text={label} />
            </span>{" "}
            <Exact text={what} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

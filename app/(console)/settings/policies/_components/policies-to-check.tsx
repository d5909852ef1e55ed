import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { isAdministrator } from "@/lib/access";
import { policiesWithWarnings } from "@/lib/approvals";
import { currentActor } from "../../../_server/actor";

/** Tells administrators why requests that a rule used to decide may now reach people. */
export async function PoliciesToCheck(): Promise<ReactNode> {
  const actor = await currentActor();
  const policies = isAdministrator(actor) ? await policiesWithWarnings(actor) : [];
  if (policies.length === 0) return null;
  return (
    <Notice tone="warning" title="Some policies need a look">
      <p>They may not approve or reject what you expect. Open one to see how to fix it.</p>
      <p className="flex flex-wrap gap-x-4">
        {policies.map(({ id, name }) => (
          <Link key={id} href={`/settings/policies/${id}`} className="link underline" dir="auto">
            {name}
          </Link>
        ))}
      </p>
    </Notice>
  );
}

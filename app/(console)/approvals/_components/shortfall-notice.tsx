import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { isAdministrator } from "@/lib/access";
import { unmeetablePolicies } from "@/lib/approvals";
import { currentActor } from "../../_server/actor";

/** For administrators, wherever they can cause it or would run into it. */
export async function ShortfallNotice(): Promise<ReactNode> {
  const actor = await currentActor();
  const policies = isAdministrator(actor) ? await unmeetablePolicies(actor) : [];
  if (policies.length === 0) return null;
  return (
    <Notice tone="warning" title="A policy needs more reviewers than it has">
      {policies.map(({ id, name, shortfall }) => (
        <p key={id}>
          <Link href={`/settings/policies/${id}`} className="link underline">
            {name}
          </Link>
          . {shortfall}
        </p>
      ))}
    </Notice>
  );
}

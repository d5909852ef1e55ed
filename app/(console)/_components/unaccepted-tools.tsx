import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { agentsWithUnacceptedTools } from "@/lib/agents";
import { plural } from "@/lib/platform/plural";
import { currentActor } from "../_server/actor";

const MOST_SHOWN = 3;

/** Tells an administrator of tools that wait to be accepted. */
export async function UnacceptedTools({ className }: { className?: string }): Promise<ReactNode> {
  const agents = await agentsWithUnacceptedTools(await currentActor());
  if (agents.length === 0) return null;
  return (
    <div className={className}>
      <Notice tone="warning">
        {agents.slice(0, MOST_SHOWN).map(({ id, name, count }) => (
          <Link key={id} href={`/agents/${id}/tools`} className="link block py-0.5 underline">
            <bdi>{name}</bdi> has {plural(count, "new or changed tool")}
          </Link>
        ))}
        {agents.length > MOST_SHOWN && <p>And {agents.length - MOST_SHOWN} more, once these are accepted.</p>}
      </Notice>
    </div>
  );
}

import type { ReactNode } from "react";
import { Link } from "@/app/_ui/link";
import { Time } from "@/app/_ui/time";
import { listAuditEvents } from "@/lib/operations/audit";
import { currentActor } from "../../../_server/actor";
import { EventSentence } from "../../../audit/_components/event-sentence";

const SHOWN = 6;

export async function AuditTrail({ taskId }: { taskId: string }): Promise<ReactNode> {
  const { items, next } = await listAuditEvents(await currentActor(), { taskId, limit: SHOWN });
  return (
    <section aria-label="Audit trail" className="space-y-2 border-b p-4">
      <div className="flex items-center justify-between gap-2">
        <h3 className="font-semibold">Audit trail</h3>
        <Link href={`/audit?taskId=${taskId}`} className="link py-1 text-xs">
          {next ? "See earlier events" : "Open in Audit"}
        </Link>
      </div>
      <ol className="space-y-2">
        {items.map((fact) => (
          <li key={fact.id} className="flex items-baseline justify-between gap-3">
            <EventSentence fact={fact} />
            <span className="text-xs text-ink-3">
              <Time iso={fact.createdAt} />
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}

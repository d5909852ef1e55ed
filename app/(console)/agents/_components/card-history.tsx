import type { ReactNode } from "react";
import { Chip } from "@/app/_ui/chip";
import { Disclosure } from "@/app/_ui/disclosure";
import { Json } from "@/app/_ui/json";
import { Section } from "@/app/_ui/panes";
import { Pager } from "@/app/_ui/rows";
import { Status } from "@/app/_ui/status";
import { Time } from "@/app/_ui/time";
import { listSnapshots } from "@/lib/agents";
import { currentActor } from "../../_server/actor";
import { orNotFound } from "../../_server/reading";
import { SIGNATURE_LOOKS } from "./looks";

export async function CardHistory({ id, cursor }: { id: string; cursor?: string }): Promise<ReactNode> {
  const { items, next } = await orNotFound(listSnapshots(await currentActor(), id, { limit: 10, cursor }));
  return (
    <Section title="Card history" hint="The card is the agent's description of itself. Each version is kept">
      {items.map(({ number, digest, fetchedAt, inUse, signatureStatus, rawCard, rawExtendedCard }) => (
        <Disclosure
          key={number}
          summary={
            <>
              <span className="font-medium whitespace-nowrap">Snapshot {number}</span>
              <span className="font-mono text-xs text-ink-3 max-md:hidden">{digest.slice(0, 8)}</span>
              <span className="me-auto">{inUse && <Chip>In use</Chip>}</span>
              <Time iso={fetchedAt} />
            </>
          }
        >
          <Status {...SIGNATURE_LOOKS[signatureStatus]} />
          <Json value={rawCard} />
          {rawExtendedCard !== null && (
            <>
              <p className="font-medium">Extended card</p>
              <Json value={rawExtendedCard} />
            </>
          )}
        </Disclosure>
      ))}
      <Pager name="cursor" params={{ cursor }} next={next} scroll={false} />
    </Section>
  );
}

import { CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Chip } from "@/app/_ui/chip";
import { Checkbox, VerbatimField } from "@/app/_ui/fields";
import { Section } from "@/app/_ui/panes";
import { Status } from "@/app/_ui/status";
import type { Warning } from "@/lib/model/events";
import type { Card, Route } from "@/lib/protocols/a2a/card";
import { foreignExtensions } from "@/lib/protocols/a2a/card-extensions";
import { BINDING_NAMES } from "./looks";

/** The parts of a card that the preview and the agent's page both show. */

export function cardFacts(
  card: Card | null,
  cardUrl: string | null,
  route: Route | null,
): Record<string, ReactNode> {
  return {
    Card: cardUrl && <Address url={cardUrl} />,
    Endpoint: route && <Address url={route.url} />,
    Protocol: route && `A2A ${route.version} over ${BINDING_NAMES[route.binding]}`,
    Tenant: route?.tenant,
    Updates: card && (card.streaming ? "Streamed" : "Polled"),
    Version: card?.version,
    Provider: card?.provider,
  };
}

function Address({ url }: { url: string }): ReactNode {
  return <span className="font-mono text-xs">{url}</span>;
}

export function Skills({ card }: { card: Card }): ReactNode {
  return (
    card.skills.length > 0 && (
      <Section title="Skills" hint="In the agent's words">
        <ul className="divide-y rounded-lg border">
          {card.skills.map(({ id, name, description }) => (
            <li key={id} className="px-3 py-2.5 wrap-anywhere" dir="auto">
              <p className="font-medium">{name}</p>
              <p className="line-clamp-3 text-ink-2">{description}</p>
            </li>
          ))}
        </ul>
      </Section>
    )
  );
}

export function Compliance({ notes }: { notes: Warning[] }): ReactNode {
  return (
    <Section title="Warnings" hint="Problems in the way that the agent describes itself">
      <ul className="divide-y rounded-lg border *:px-3 *:py-2.5">
        {notes.map(({ message }, at) => (
          <li key={at} className="flex gap-2 wrap-anywhere">
            <TriangleAlert className="mt-0.5 text-warning" />
            {message}
          </li>
        ))}
        {notes.length === 0 && (
          <li>
            <Status icon={CircleCheck} tone="success" label="None found" />
          </li>
        )}
      </ul>
    </Section>
  );
}

export function EndpointField({
  value,
  hint,
  required,
}: {
  value: string;
  hint: string;
  required?: boolean;
}): ReactNode {
  return (
    <VerbatimField
      label="Endpoint"
      errorFor="endpoint_refused endpoint_unconfirmed"
      hint={hint}
      name="endpointUrl"
      defaultValue={value}
      required={required}
      inputMode="url"
    />
  );
}

export function ExtensionFields({ card, activated }: { card: Card; activated: string[] }): ReactNode {
  const extensions = foreignExtensions(card);
  return (
    extensions.length > 0 && (
      <fieldset className="min-w-0 space-y-1.5">
        <legend className="font-medium">Extensions to activate</legend>
        {extensions.map(({ uri, required }) => (
          <Checkbox key={uri} name="extensions" value={uri} defaultChecked={activated.includes(uri)}>
            <span className="font-mono text-xs">{uri}</span> {required && <Chip>Required</Chip>}
          </Checkbox>
        ))}
        <p className="text-xs text-ink-3">
          Taskbay does not implement these. Activating one only names it on every call, so do it only if that
          is all it asks.
        </p>
      </fieldset>
    )
  );
}

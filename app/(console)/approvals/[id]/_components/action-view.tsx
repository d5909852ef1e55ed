import { Send, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/app/_ui/card";
import { Exact, ExactValue } from "@/app/_ui/exact";
import type { ApprovalView } from "@/lib/approvals";
import { type Action, type Section, sectionsOf } from "@/lib/model/actions";
import { fieldValue } from "@/lib/model/forms/values";
import { ArgumentsUnderReview } from "../../../calls/_components/arguments-under-review";
import { Changes } from "./changes";

/** Exactly what is approved. `earlier` is what to compare it with. */
export function ActionView({
  approval,
  earlier,
}: {
  approval: ApprovalView;
  earlier: { name: string; action: Action }[];
}): ReactNode {
  const { action, revision, digest, closedAt, execution } = approval;
  const sections = sectionsOf(action);
  const heading = execution ? "What was approved" : closedAt ? "What was proposed" : "What the agent gets";
  return (
    <div className="space-y-2">
      {approval.dialect === "call" ? (
        <ArgumentsUnderReview approval={approval} />
      ) : (
        sections.map((section, at) => (
          <Card
            key={at}
            icon={section.tool === null ? Send : Wrench}
            label={sections.length > 1 ? `Call ${at + 1}` : "Action"}
            title={
              section.tool === null ? (
                heading
              ) : (
                <span className="font-mono text-sm">
                  <Exact text={section.tool} />
                </span>
              )
            }
            aside={sections.length > 1 && `${at + 1} of ${sections.length}`}
          >
            <Values {...section} />
          </Card>
        ))
      )}
      <p className="flex justify-between gap-2 px-1 text-xs text-ink-2">
        <span className="font-medium">Revision {revision}</span>
        <span title={`A fingerprint of exactly these values: ${digest}`}>
          Digest <span className="font-mono">{digest.slice(0, 12)}</span>
        </span>
      </p>
      {earlier.map((before) => (
        <Changes
          key={before.name}
          sections={sectionsOf(before.action)}
          after={sections.map(({ values }) => values)}
          against={before.name}
        />
      ))}
    </div>
  );
}

/** The agent chooses its labels, so each stands with the name and the value that are really sent. */
function Values({ form, values }: Section): ReactNode {
  const fields = form.fields.filter(({ name }) => fieldValue(values, name) !== undefined);
  if (fields.length === 0) return <p className="p-3 text-ink-3">No details</p>;
  return (
    <dl className="divide-y px-3">
      {fields.map(({ name, label, choices }) => {
        const value = fieldValue(values, name);
        const choice = choices?.find((one) => one.value === value && one.label !== String(value));
        return (
          <div
            key={name}
            className="grid grid-cols-[minmax(0,1fr)_minmax(0,2fr)] gap-3 py-2 md:grid-cols-[10rem_minmax(0,1fr)]"
          >
            <dt className="text-ink-2">
              <Exact text={label} />
              {label.toLowerCase() !== name.toLowerCase() && (
                <span className="block font-mono text-2xs text-ink-3">
                  <Exact text={name} />
                </span>
              )}
            </dt>
            <dd>
              <ExactValue value={value} />
              {choice && <bdi className="block text-xs wrap-anywhere text-ink-3">{choice.label}</bdi>}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}

import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Card } from "@/app/_ui/card";
import { Exact } from "@/app/_ui/exact";
import { Checkbox } from "@/app/_ui/fields";
import { FieldError } from "@/app/_ui/form";
import type { ToolView } from "@/lib/agents";
import { claimsReadOnly } from "@/lib/model/tool-definition";
import { acceptToolsAction } from "../tool-actions";
import { definitionDiff, type Stretch } from "./definition-diff";

const LOOKS: Record<Stretch["kind"], { sign: string; word?: string; look: string }> = {
  same: { sign: "", look: "text-ink-2" },
  skipped: { sign: "⋯", look: "bg-subtle text-ink-2" },
  added: { sign: "+", word: "Added:", look: "bg-success-soft" },
  removed: { sign: "−", word: "Removed:", look: "bg-danger-soft" },
};

function Diff({ tool }: { tool: ToolView }): ReactNode {
  return (
    <div className="font-mono text-xs">
      {definitionDiff(tool.acceptedDefinition, tool.definition).map(({ kind, text }, at) => (
        <p key={at} className={`flex gap-2 px-3 py-0.5 ${LOOKS[kind].look}`}>
          <span aria-hidden className="w-3 shrink-0">
            {LOOKS[kind].sign}
          </span>
          <span className="sr-only">{LOOKS[kind].word}</span>
          <span className="min-w-0">
            <Exact text={text} />
          </span>
        </p>
      ))}
    </div>
  );
}

interface Props {
  agentId: string;
  tools: ToolView[];
  /** By tool name, the ID of the rule that approves it. */
  rules: Map<string, string> | null;
}

/**
 * A live refresh can bring another definition while the page is being read. Its box is then a new one, and is not
 * ticked, so nothing is accepted unseen.
 */
export function ToolReview({ agentId, tools, rules }: Props): ReactNode {
  return (
    <ActionForm action={acceptToolsAction} fields={{ id: agentId }} className="space-y-3">
      {tools.map((tool) => (
        <Card
          key={tool.digest}
          icon={Wrench}
          label={`Definition of ${tool.name}`}
          title={
            <span className="font-mono text-sm">
              <Exact text={tool.name} />
            </span>
          }
          aside={tool.status === "new" ? "New" : "Changed"}
        >
          <Diff tool={tool} />
          <div className="px-3">
            {rules?.has(tool.name) && (
              <p className="pt-2 text-sm text-warning">
                Once you accept it, a rule approves its calls without asking.
                {!claimsReadOnly(tool.definition) && " The server does not say that it is read-only."}
              </p>
            )}
            <Checkbox name="digests" value={tool.digest}>
              Accept this definition of <Exact text={tool.name} />
            </Checkbox>
          </div>
        </Card>
      ))}
      <FieldError errorFor="digests" />
      <Button look="primary">Accept the ticked tools</Button>
    </ActionForm>
  );
}

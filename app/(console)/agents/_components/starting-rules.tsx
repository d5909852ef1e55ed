import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Checkbox } from "@/app/_ui/fields";
import { FieldError } from "@/app/_ui/form";
import { Link } from "@/app/_ui/link";
import { Section } from "@/app/_ui/panes";
import { Status } from "@/app/_ui/status";
import { listStartingRules } from "@/lib/approvals/policies/starting-rules";
import { currentActor } from "../../_server/actor";
import { orNotFound } from "../../_server/reading";
import { acceptStartingRulesAction } from "../caller-actions";

export async function StartingRules({ agentId }: { agentId: string }): Promise<ReactNode> {
  const rules = await orNotFound(listStartingRules(await currentActor(), agentId));
  return (
    <Section title="Starting rules for a coding agent">
      <p className="text-ink-2">
        Without rules, every tool call waits for a person. Tick what this agent may do without asking. Each
        becomes a policy for this agent alone, which you can change or delete later. A command is approved
        only by itself, with no pipe, redirection or second command.
      </p>
      <ActionForm
        action={acceptStartingRulesAction}
        fields={{ id: agentId }}
        done="Added."
        className="space-y-3"
      >
        <ul aria-label="Starting rules" className="divide-y rounded-lg border">
          {rules.map(({ name, allows, tool, conditions, policyId }) => (
            <li key={name} className="px-3 py-2">
              {policyId ? (
                <p className="flex min-h-control items-center justify-between gap-2">
                  <Link href={`/settings/policies/${policyId}`} className="link">
                    {name}
                  </Link>
                  <Status icon={CircleCheck} tone="success" label="Added" />
                </p>
              ) : (
                <Checkbox name="rules" value={name}>
                  <span className="font-medium">{name}</span>
                  <span className="block text-sm text-ink-2">{allows}</span>
                  <span className="block font-mono text-xs text-ink-3">
                    {[tool, ...conditions].join(" · ")}
                  </span>
                </Checkbox>
              )}
            </li>
          ))}
        </ul>
        <FieldError errorFor="rules" />
        {rules.some(({ policyId }) => !policyId) && <Button>Add the ticked rules</Button>}
      </ActionForm>
    </Section>
  );
}

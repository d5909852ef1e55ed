import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import { Section } from "@/app/_ui/panes";
import { Time } from "@/app/_ui/time";
import type { AgentView } from "@/lib/agents";

const RISK = "could answer its requests for approval in place of your reviewers";

/** Whether the agent can be reached round Taskbay, and what to do about that. */
export function AnonymousAccess({ agent }: { agent: AgentView }): ReactNode {
  const { anonymousAccess: access, manageable, sample } = agent;
  if (!access || !agent.route) return null;
  const { allowed, checkedAt } = access;
  const checked = checkedAt && (
    <p className="text-ink-3">
      Checked <Time iso={checkedAt} />
    </p>
  );
  const remedy = checkedAt
    ? "Make the agent refuse every call that lacks the credential, then choose Check now."
    : "Make the agent require a credential that only Taskbay holds, and enter it below.";
  const advice = !sample && <p>{manageable ? remedy : "An administrator can look into it."}</p>;
  return (
    <Section title="Callers without Taskbay's credential">
      {allowed === "no" && (
        <div className="flex gap-2.5 rounded-lg border p-3 md:text-sm">
          <Lock className="mt-0.5 text-success" />
          <div className="space-y-1 text-ink-2">
            <p className="font-semibold text-ink">No, this agent refuses them</p>
            <p>It refused a call with no credential. Anyone who has another credential for it {RISK}.</p>
            {checked}
          </div>
        </div>
      )}
      {allowed === "yes" && (
        <Notice tone={sample ? "info" : "warning"} title="Yes, this agent takes them">
          <p>
            {manageable &&
              (checkedAt
                ? "It answered a call with no credential."
                : "Taskbay has no credential for it.")}{" "}
            Whoever can reach it {RISK}.
          </p>
          {advice}
          {checked}
        </Notice>
      )}
      {allowed === "unknown" && (
        <Notice tone="info" title="Taskbay could not tell">
          <p>
            {checkedAt && "A call with no credential was neither answered nor clearly refused. "}
            If the agent takes such callers, they {RISK}.
          </p>
          {manageable && (
            <p>
              Ask its owner whether it refuses every call that lacks a credential.{" "}
              {checkedAt ? "Check now tries again." : "Check now tries, once a credential is entered below."}
            </p>
          )}
          {checked}
        </Notice>
      )}
    </Section>
  );
}

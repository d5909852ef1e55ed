import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Chip } from "@/app/_ui/chip";
import { Exact } from "@/app/_ui/exact";
import { Checkbox } from "@/app/_ui/fields";
import { clip } from "@/app/_ui/format";
import { Link } from "@/app/_ui/link";
import { Rows } from "@/app/_ui/rows";
import { Status } from "@/app/_ui/status";
import type { AgentView, ToolView } from "@/lib/agents";
import { isOfferedRule } from "@/lib/approvals/policies/tool-rules";
import { claimsReadOnly } from "@/lib/model/tool-definition";
import { definitionText } from "./definition-diff";

interface Props {
  agent: AgentView;
  tools: ToolView[];
  /** By tool name, the ID of the rule that approves it. Only administrators have these. */
  rules: Map<string, string> | null;
}

function chipsOf({ protocol }: AgentView, { status, presence, definition }: ToolView): string[] {
  return [
    status === "new" && "New",
    status === "changed" && "Changed",
    presence === "gone" && "No longer listed",
    presence === "seen_by_clients" && protocol === "mcp" && "Seen only by a client",
    claimsReadOnly(definition) && "Says it is read-only",
    definition.annotations?.destructiveHint === true && "Says it is destructive",
  ].filter((chip) => typeof chip === "string");
}

export function ToolList({ agent, tools, rules }: Props): ReactNode {
  return (
    <Rows label="Tools" empty="Taskbay has seen no tools here.">
      {tools.map((tool) => {
        const { name, digest, definition } = tool;
        const ruleId = rules?.get(name);
        return (
          <li key={digest} className="space-y-1 px-3 py-2.5 md:px-4">
            <p className="flex flex-wrap items-center gap-2">
              <span className="min-w-0 font-mono text-sm font-medium">
                <Exact text={name} />
              </span>
              {chipsOf(agent, tool).map((chip) => (
                <Chip key={chip}>{chip}</Chip>
              ))}
            </p>
            <p className="text-sm text-ink-2">
              <Exact text={clip(definition.description ?? definition.title ?? "", 300)} />
            </p>
            <details className="text-sm">
              <summary className="link inline-block py-1">Whole definition</summary>
              <p className="font-mono text-xs text-ink-2">
                <Exact text={definitionText(definition)} />
              </p>
            </details>
            {ruleId ? (
              <Link href={`/settings/policies/${ruleId}`} className="link inline-block py-1 text-sm">
                {tool.status === "accepted" ? (
                  <Status icon={CircleCheck} tone="success" label="Has a rule that approves" />
                ) : (
                  "Its rule applies again once it is accepted"
                )}
              </Link>
            ) : (
              rules &&
              isOfferedRule(tool) && (
                <Checkbox name="digests" value={digest}>
                  Let <Exact text={name} /> run without asking
                </Checkbox>
              )
            )}
          </li>
        );
      })}
    </Rows>
  );
}

import type { ReactNode } from "react";
import { Copyable } from "@/app/_ui/copyable";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import type { AgentView } from "@/lib/agents";
import { A2aSnippets } from "./a2a-snippets";

const PURPOSE =
  "An A2A client that uses this address in place of the agent's own runs its tasks through Taskbay, and cannot answer an approval itself.";

export function A2aGatewaySection({ agent }: { agent: AgentView }): ReactNode {
  const { id, gatewayUrl, callable, enabled } = agent;
  return (
    <Section title="Gateway">
      <p className="text-ink-2">
        {PURPOSE}{" "}
        {callable && enabled && (
          <Link href={`/agents/${id}/setup`} className="link">
            Connect a client
          </Link>
        )}
      </p>
      <Copyable label="Gateway address" text={gatewayUrl ?? ""} />
    </Section>
  );
}

export function A2aSetup({ agent: { id, name, gatewayUrl, enabled } }: { agent: AgentView }): ReactNode {
  return (
    <>
      <PageHeader title="Connect a client" parent={{ href: `/agents/${id}`, label: name }} parentOnPhone />
      <PageBody narrow>
        {!enabled && <Notice tone="warning">This agent is disabled, so its gateway refuses clients.</Notice>}
        <p className="text-ink-2">{PURPOSE}</p>
        <Copyable label="Gateway address" text={gatewayUrl ?? ""} />
        <A2aSnippets agentId={id} url={gatewayUrl ?? ""} />
      </PageBody>
    </>
  );
}

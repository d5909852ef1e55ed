import { CircleCheck, CircleDashed } from "lucide-react";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { RefreshPeriodically } from "@/app/_ui/keep-looking";
import { Notice } from "@/app/_ui/notice";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { Status } from "@/app/_ui/status";
import { getAgent } from "@/lib/agents";
import { firstCallOfNewestToken } from "@/lib/calls/queries";
import { VERSION } from "@/lib/operations/system/version";
import { consoleUrl } from "@/lib/platform/console-url";
import { orNotFound, readPage } from "../../../_server/reading";
import { CallRows } from "../../../calls/_components/call-rows";
import { A2aSetup } from "../../_components/a2a-gateway";
import { McpClientSteps } from "../../_components/mcp-client-steps";
import { isCodingAgent, isProgram } from "../../_components/snippets";
import { StartingRules } from "../../_components/starting-rules";
import { TokenAndSnippet } from "../../_components/token-and-snippet";

export default async function SetupPage(props: PageProps<"/agents/[id]/setup">): Promise<ReactNode> {
  const { actor, params, id: agentId } = await readPage(props);
  const agent = await orNotFound(getAgent(actor, agentId));
  const { id, name, callable, enabled, manageable } = agent;
  if (!callable) notFound();
  if (agent.protocol === "a2a") return <A2aSetup agent={agent} />;
  const { program } = params;
  const isToolServer = agent.protocol === "mcp";
  const newest = await firstCallOfNewestToken(actor, id);
  return (
    <>
      <PageHeader
        title={isToolServer ? "Connect a client" : "Connect a program"}
        parent={{ href: `/agents/${id}`, label: name }}
        parentOnPhone
      />
      <PageBody narrow>
        {!enabled && <Notice tone="warning">This agent is disabled, so its calls are refused.</Notice>}
        {isToolServer ? (
          <McpClientSteps agentId={id} name={name} url={agent.gatewayUrl ?? ""} />
        ) : (
          <TokenAndSnippet
            agentId={id}
            url={consoleUrl("")}
            version={VERSION}
            firstProgram={isProgram(program) ? program : "javascript"}
          />
        )}
        <Section title="3. See its first call">
          <p role="status" aria-label="First call" className="wrap-anywhere">
            {newest && (
              <>
                <span className="font-medium">
                  {newest.call ? (
                    <Status icon={CircleCheck} tone="success" label="First call received" />
                  ) : (
                    <Status icon={CircleDashed} tone="ink" label="Waiting for the first call" />
                  )}
                </span>{" "}
                <span className="text-ink-2">
                  from the token <bdi>{newest.tokenName}</bdi>
                </span>
              </>
            )}
          </p>
          {newest && !newest.call && <RefreshPeriodically everyMs={2000} />}
          {newest?.call && <CallRows label="First call" calls={[newest.call]} />}
        </Section>
        {manageable && !isToolServer && isCodingAgent(program) && <StartingRules agentId={id} />}
      </PageBody>
    </>
  );
}

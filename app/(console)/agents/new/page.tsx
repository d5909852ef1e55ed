import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { PageBody, PageHeader, Section } from "@/app/_ui/panes";
import { isAdministrator } from "@/lib/access";
import { readPage } from "../../_server/reading";
import { ConnectForm } from "../_components/connect-form";
import { NewCallerForm } from "../_components/new-caller-form";
import { ToolServerForm } from "../_components/tool-server-form";
import { isWay, Ways } from "../_components/ways";

export default async function ConnectAgentPage(props: PageProps<"/agents/new">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  if (!isAdministrator(actor)) notFound();
  const way = isWay(params.how) ? params.how : "address";
  return (
    <>
      <PageHeader title="Connect an agent" parent={{ href: "/agents", label: "Agents" }} parentOnPhone />
      <PageBody narrow>
        <Section title="How does it connect?">
          <Ways chosen={way} />
        </Section>
        {way === "address" && <ConnectForm />}
        {way === "tool-server" && <ToolServerForm />}
        {(way === "code" || way === "coding-agent") && (
          <NewCallerForm key={way} coding={way === "coding-agent"} program={params.program} />
        )}
      </PageBody>
    </>
  );
}

import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { PageBody, PageHeader } from "@/app/_ui/panes";
import { isAdministrator } from "@/lib/access";
import { currentActor } from "../../_server/actor";
import { ConnectForm } from "../_components/connect-form";

export default async function ConnectAgentPage(): Promise<ReactNode> {
  if (!isAdministrator(await currentActor())) notFound();
  return (
    <>
      <PageHeader title="Connect an agent" parent={{ href: "/agents", label: "Agents" }} parentOnPhone />
      <PageBody narrow>
        <ConnectForm />
      </PageBody>
    </>
  );
}

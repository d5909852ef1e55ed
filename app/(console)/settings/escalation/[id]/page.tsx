import type { ReactNode } from "react";
import { getEscalationPolicy } from "@/lib/ownership";
import { currentActor } from "../../../_server/actor";
import { orNotFound } from "../../../_server/reading";
import { EscalationEditor } from "../_components/escalation-editor";

export default async function EscalationPolicyPage({
  params,
}: PageProps<"/settings/escalation/[id]">): Promise<ReactNode> {
  return (
    <EscalationEditor
      policy={await orNotFound(getEscalationPolicy(await currentActor(), (await params).id))}
    />
  );
}

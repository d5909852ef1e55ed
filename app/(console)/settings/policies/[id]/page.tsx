import type { ReactNode } from "react";
import { getPolicy } from "@/lib/approvals";
import { currentActor } from "../../../_server/actor";
import { orNotFound } from "../../../_server/reading";
import { PolicyEditor } from "../_components/policy-editor";

export default async function PolicyPage({
  params,
}: PageProps<"/settings/policies/[id]">): Promise<ReactNode> {
  return <PolicyEditor policy={await orNotFound(getPolicy(await currentActor(), (await params).id))} />;
}

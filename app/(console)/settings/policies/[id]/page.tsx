import type { ReactNode } from "react";
import { getPolicy } from "@/lib/approvals";
import { orNotFound, readPage } from "../../../_server/reading";
import { PolicyEditor } from "../_components/policy-editor";

export default async function PolicyPage(props: PageProps<"/settings/policies/[id]">): Promise<ReactNode> {
  const { actor, id } = await readPage(props);
  return <PolicyEditor policy={await orNotFound(getPolicy(actor, id))} />;
}

import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { Empty, PageHeader } from "@/app/_ui/panes";
import { OtherOrganizations } from "./_components/other-organizations";
import { currentPath } from "./_server/actor";

export default async function NotFound(): Promise<ReactNode> {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty
        icon={SearchX}
        title="There is nothing here"
        text="The link is wrong, or it leads to something that you have no access to."
      >
        <ButtonLink href="/inbox">Go to the inbox</ButtonLink>
        <OtherOrganizations verb="Look in" next={await currentPath()} />
      </Empty>
    </>
  );
}

import type { ReactNode } from "react";
import { PageBody } from "@/app/_ui/panes";
import { isAdministrator } from "@/lib/access";
import { currentActor } from "../_server/actor";
import { ShortfallNotice } from "../approvals/_components/shortfall-notice";
import { SettingsHeader } from "./_components/settings-header";
import { PoliciesToCheck } from "./policies/_components/policies-to-check";

const FOR_ALL = {
  "/settings": "Account",
  "/settings/notifications": "Notifications",
  "/settings/deliveries": "Deliveries",
  "/settings/tokens": "Tokens",
};
const FOR_ADMINISTRATORS = {
  "/settings/people": "People",
  "/settings/teams": "Teams",
  "/settings/access": "Access",
  "/settings/policies": "Policies",
  "/settings/escalation": "Escalation",
  "/settings/channels": "Channels",
  "/settings/data": "Data",
  "/settings/system": "System",
};

export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const tabs = { ...FOR_ALL, ...(isAdministrator(await currentActor()) && FOR_ADMINISTRATORS) };
  return (
    <>
      <SettingsHeader tabs={tabs} />
      <PageBody narrow>
        <ShortfallNotice />
        <PoliciesToCheck />
        {children}
      </PageBody>
    </>
  );
}

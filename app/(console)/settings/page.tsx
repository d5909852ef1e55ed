import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import { LabelledValues, Section } from "@/app/_ui/panes";
import { getMe } from "@/lib/access";
import { runtime } from "@/lib/platform/runtime";
import { OtherOrganizations } from "../_components/other-organizations";
import { ROLE_WORDS } from "../_components/roles";
import { currentActor } from "../_server/actor";

export default async function AccountPage(): Promise<ReactNode> {
  const me = await getMe(await currentActor());
  const { label, may } = ROLE_WORDS[me.role];
  return (
    <>
      <Section title="You">
        <LabelledValues
          items={{
            Name: <bdi>{me.name}</bdi>,
            "E-mail": me.email,
            Role: `${label}, which ${may}`,
            Teams: me.teams.map(({ name }) => name).join(", "),
            "Sign-in ID": runtime().config.oidc && `${me.subject} at ${me.issuer}`,
            "Member ID": <code className="font-mono text-xs">{me.id}</code>,
          }}
        />
        {!runtime().config.oidc && (
          <Notice tone="info" title="Sign-in is off">
            Whoever has the link that Taskbay prints when it starts is its administrator. To let colleagues
            in, set up sign-in as docs/sign-in.md describes.
          </Notice>
        )}
      </Section>
      <Section title="Organization">
        <LabelledValues
          items={{ Name: <bdi>{me.organization.name}</bdi>, "Short name": me.organization.slug }}
        />
        <div className="flex flex-wrap gap-2">
          <OtherOrganizations verb="Switch to" next="/settings" />
        </div>
      </Section>
    </>
  );
}

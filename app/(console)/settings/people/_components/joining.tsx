import type { ReactNode } from "react";
import { ActionButton, ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Copyable } from "@/app/_ui/copyable";
import { InputField, Select, SelectField } from "@/app/_ui/fields";
import { Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";
import type { InvitationView, JoinRequestView } from "@/lib/access";
import { ROLE_OPTIONS, ROLE_WORDS } from "../../../_components/roles";
import type { ListProps } from "../../../_server/reading";
import { CreateAndShowSecretForm } from "../../_components/secret-form";
import { admitAction, declineAction, inviteAction, revokeInvitationAction } from "../actions";

export function WaitingList({
  page,
  params,
  link,
}: ListProps<JoinRequestView> & { link: string }): ReactNode {
  return (
    <Section title="Waiting to be admitted" hint="Whoever signs in through this link appears here.">
      <Copyable label="Sign-in link" text={link} />
      <Rows label="Waiting list" empty="Nobody is waiting.">
        {page.items.map(({ id, name, email, subject, createdAt }) => (
          <Row
            key={id}
            title={<bdi>{name}</bdi>}
            detail={
              <>
                <bdi>{email ?? "No verified e-mail"}</bdi> · sign-in ID <bdi>{subject}</bdi> · since{" "}
                <Time iso={createdAt} />
              </>
            }
          >
            <ActionForm action={admitAction} fields={{ id }} className="flex max-w-72 flex-wrap gap-2">
              <div className="w-40 md:w-36">
                <Select
                  name="role"
                  aria-label={`Role for ${name}`}
                  defaultValue="viewer"
                  options={ROLE_OPTIONS}
                />
              </div>
              <Button look="primary">Admit</Button>
            </ActionForm>
            <ActionButton action={declineAction} fields={{ id }} look="quiet">
              Decline
            </ActionButton>
          </Row>
        ))}
      </Rows>
      <Pager name="waiting" params={params} next={page.next} />
    </Section>
  );
}

export function Invitations({ page, params }: ListProps<InvitationView>): ReactNode {
  return (
    <Section title="Invitations" hint="A link lets in one person: the first who signs in and accepts it.">
      <CreateAndShowSecretForm action={inviteAction} label="Invitation link">
        <InputField label="Who it is for" name="note" maxLength={120} placeholder="Optional" />
        <SelectField label="Role" name="role" defaultValue="operator" options={ROLE_OPTIONS} />
        <SelectField
          label="Expires in"
          name="expiresInDays"
          defaultValue={7}
          options={[
            [1, "1 day"],
            [7, "7 days"],
            [30, "30 days"],
          ]}
        />
        <Button look="primary">Create link</Button>
      </CreateAndShowSecretForm>
      <Rows label="Invitations" empty="No invitation is open.">
        {page.items.map(({ id, note, role, invitedBy, expiresAt }) => (
          <Row
            key={id}
            title={<bdi>{note || "Invitation"}</bdi>}
            detail={
              <>
                {ROLE_WORDS[role].label} · from <bdi>{invitedBy}</bdi> · expires <Time iso={expiresAt} />
              </>
            }
          >
            <ActionButton action={revokeInvitationAction} fields={{ id }} look="quiet">
              Revoke
            </ActionButton>
          </Row>
        ))}
      </Rows>
      <Pager name="invitations" params={params} next={page.next} />
    </Section>
  );
}

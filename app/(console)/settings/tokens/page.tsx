import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Chip } from "@/app/_ui/chip";
import { RemoveButton } from "@/app/_ui/end-button";
import { Checkbox, NameField, SelectField } from "@/app/_ui/fields";
import { FieldError } from "@/app/_ui/form";
import { Section } from "@/app/_ui/panes";
import { Pager, Row, Rows } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";
import { listTokens, scopesOf } from "@/lib/access";
import type { Scope } from "@/lib/platform/actor";
import { orNotFound, pageAt, readPage } from "../../_server/reading";
import { CreateAndShowSecretForm } from "../_components/secret-form";
import { createTokenAction, revokeTokenAction } from "./actions";

const SCOPE_WORDS: Record<Scope, string> = {
  read: "Read agents and tasks",
  operate: "Start, answer and cancel tasks",
  decide: "Approve and reject requests",
  admin: "Administer",
  call: "Ask for approval of tool calls",
};

export default async function TokensPage(props: PageProps<"/settings/tokens">): Promise<ReactNode> {
  const { actor, params } = await readPage(props);
  const { items, next } = await orNotFound(listTokens(actor, pageAt(params.cursor)));
  return (
    <>
      <Section
        title="New API token"
        hint="It lets a program use Taskbay as you, and can never do more than you can."
      >
        <CreateAndShowSecretForm action={createTokenAction} label="Token">
          <NameField label="What it is for" placeholder="Nightly report" />
          <SelectField
            label="Expires in"
            name="expiresInDays"
            defaultValue={90}
            options={[7, 30, 90, 365].map((days) => [days, `${days} days`])}
          />
          <fieldset className="flex w-full flex-wrap gap-x-5">
            <legend className="font-medium">What it may do</legend>
            <div className="w-full empty:hidden">
              <FieldError errorFor="scopes" />
            </div>
            {scopesOf(actor.role).map((scope) => (
              <Checkbox key={scope} name="scopes" value={scope} defaultChecked={scope === "read"}>
                {SCOPE_WORDS[scope]}
              </Checkbox>
            ))}
          </fieldset>
          <Button look="primary">Create token</Button>
        </CreateAndShowSecretForm>
      </Section>
      <Section title="Tokens in use">
        <Rows label="Tokens" empty="There is no token.">
          {items.map(({ id, name, membershipId, memberName, scopes, lapsed, expiresAt, lastUsedAt }) => (
            <Row
              key={id}
              title={
                <>
                  <bdi>{name}</bdi>
                  {scopes.map((scope) => (
                    <Chip key={scope}>{scope}</Chip>
                  ))}
                </>
              }
              detail={
                <>
                  <bdi>{membershipId === actor.membershipId ? "Yours" : memberName}</bdi> · expires{" "}
                  <Time iso={expiresAt} /> ·{" "}
                  {lastUsedAt ? <Time prefix="last used" iso={lastUsedAt} /> : "never used"}
                  {lapsed && " · does not work until its owner signs in again"}
                </>
              }
            >
              <RemoveButton
                action={revokeTokenAction}
                id={id}
                verb="Revoke"
                what={`“${name}”`}
                consequence="Any program that uses it stops working."
              />
            </Row>
          ))}
        </Rows>
        <Pager name="cursor" params={params} next={next} />
      </Section>
    </>
  );
}

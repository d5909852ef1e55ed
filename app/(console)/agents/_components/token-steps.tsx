"use client";

import type { ReactNode } from "react";
import { ActionError } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { CodeBlock } from "@/app/_ui/code-block";
import { Copyable } from "@/app/_ui/copyable";
import { NameField, SelectField } from "@/app/_ui/fields";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { Section } from "@/app/_ui/panes";
import { useAction } from "@/app/_ui/use-action";
import { WithCode } from "@/app/_ui/with-code";
import { createCallTokenAction } from "../caller-actions";
import type { Step } from "./snippets";

interface Props {
  agentId: string;
  /** What the token can do. */
  hint: string;
  /** Stands above the lines, to choose which of them are shown. */
  picker: ReactNode;
  stepsWith(token: string): Step[];
}

/** The token is only in the action's answer. If that is lost, sending the form again gets the same token. */
export function TokenSteps({ agentId, hint, picker, stepsWith }: Props): ReactNode {
  const { result, pending, nonce, formProps } = useAction(createCallTokenAction);
  const token = result?.ok ? result.value : null;
  return (
    <>
      <Section title="1. Make a token" hint={hint}>
        {token ? (
          <Notice
            tone="info"
            title="Copy it now, alone or with the lines below. It is not shown again."
            role="alert"
          >
            <Copyable label="Token" text={token} />
          </Notice>
        ) : (
          <Form
            {...formProps}
            result={result}
            aria-busy={pending}
            className="flex flex-wrap items-end gap-2 aria-busy:opacity-60"
          >
            {/* For a browser that posts the form itself, and posts it again on a reload. */}
            <input type="hidden" name="$nonce" value={nonce} suppressHydrationWarning />
            <input type="hidden" name="id" value={agentId} />
            <NameField label="Where it will be used" placeholder="My laptop" />
            <SelectField
              label="Expires in"
              name="expiresInDays"
              defaultValue={90}
              options={[7, 30, 90, 365].map((days) => [days, `${days} days`])}
            />
            <Button look="primary">Create token</Button>
            <div className="w-full empty:hidden">
              <ActionError result={result} />
            </div>
          </Form>
        )}
      </Section>
      <Section
        title="2. Paste the lines"
        hint={token ? undefined : "They appear here, with your token in them."}
      >
        {token && (
          <div className="space-y-3">
            <div className="md:w-56">{picker}</div>
            {stepsWith(token).map(({ text, code }) => (
              <div key={text} className="space-y-2">
                <p className="text-ink-2">
                  <WithCode text={text} />
                </p>
                {code && <CodeBlock {...code} />}
              </div>
            ))}
          </div>
        )}
      </Section>
    </>
  );
}

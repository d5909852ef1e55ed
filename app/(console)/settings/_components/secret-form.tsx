"use client";

import type { ReactNode } from "react";
import { ActionError } from "@/app/_ui/action-form";
import { Copyable } from "@/app/_ui/copyable";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { type Action, useAction } from "@/app/_ui/use-action";

/** Makes something whose secret is only in the answer. If that is lost, sending the form again gets it. */
export function CreateAndShowSecretForm({
  action,
  label,
  children,
}: {
  action: Action<string>;
  label: string;
  children: ReactNode;
}): ReactNode {
  const { result, pending, nonce, formProps } = useAction(action, { clears: true });
  return (
    <>
      <Form
        result={result}
        {...formProps}
        aria-busy={pending}
        className="flex flex-wrap items-end gap-2 aria-busy:opacity-60"
      >
        {/* For a browser that posts the form itself, and posts it again on a reload. */}
        <input type="hidden" name="$nonce" value={nonce} suppressHydrationWarning />
        {children}
        <div className="w-full empty:hidden">
          <ActionError result={result} />
        </div>
      </Form>
      {result?.ok && result.value && (
        <Notice tone="info" title="Copy it now. It is not shown again." role="alert">
          <Copyable label={label} text={result.value} />
        </Notice>
      )}
    </>
  );
}

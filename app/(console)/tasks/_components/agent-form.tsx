"use client";

import { ClipboardList } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Card } from "@/app/_ui/card";
import { useAction } from "@/app/_ui/use-action";
import { useFirst } from "@/app/_ui/use-first";
import type { Form } from "@/lib/a2a/forms/form";
import { defaultsOf } from "@/lib/a2a/forms/values";
import { FormFields, typedInto } from "../../_components/form-fields";
import { useTyped } from "../../_components/use-typed";
import { submitFormAction } from "../actions";

interface Props {
  form: Form;
  /** Where the values go, as fields of `submitFormAction`. */
  target: Record<string, string>;
  nonce: string;
  submitLabel: string;
  /** Further fields, above the form. */
  children?: ReactNode;
}

/** A form that an agent asks to have filled in, as an answer or to start a task. */
export function AgentForm({ form, target, nonce, submitLabel, children }: Props): ReactNode {
  // The same values again are a new message once the first has been taken, for it may have failed since.
  const [sent, setSent] = useState(0);
  const { result, pending, formProps } = useAction(submitFormAction, {
    settles: "Sent",
    onResult: ({ ok }) => ok && setSent(sent + 1),
  });
  const draft = useTyped(target.taskId && `${target.taskId}/${target.pauseId}`);
  const kept = typedInto(form, useFirst(draft.typed), { whole: false });
  const typed = result?.ok === false && result.typed ? typedInto(form, result.typed) : kept;
  return (
    <form {...formProps} onChange={({ target }) => draft.keep(target)} className="space-y-3">
      <HiddenFields fields={{ ...target, nonce: `${useFirst(nonce)}/${sent}` }} />
      {children}
      <Card icon={ClipboardList} label={form.title ?? "Form"}>
        <div className="space-y-3 p-3 md:p-4">
          {form.description && <p className="wrap-anywhere text-ink-2">{form.description}</p>}
          <FormFields form={form} values={defaultsOf(form)} typed={typed} />
          <ActionError result={result} />
          <Button look="primary">{pending ? "Sending…" : (form.submitLabel ?? submitLabel)}</Button>
        </div>
      </Card>
    </form>
  );
}

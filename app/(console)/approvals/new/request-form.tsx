"use client";

import type { ReactNode } from "react";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import { Field, InputField, SelectField } from "@/app/_ui/fields";
import { Form } from "@/app/_ui/form";
import { useAction } from "@/app/_ui/use-action";
import { useFirst } from "@/app/_ui/use-first";
import { openRequestAction } from "../actions";

const KINDS = { send_message: "A message", send_data: "Structured data (JSON)" };
const RISKS = { "": "Let the policies decide", low: "Low", medium: "Medium", high: "High" };

export function RequestForm({
  target,
  initial,
}: Record<"target" | "initial", Record<string, string>>): ReactNode {
  const { result, formProps } = useAction(openRequestAction);
  return (
    <Form {...formProps} result={result} className="space-y-3">
      <HiddenFields fields={useFirst({ ...target, labels: initial.labels ?? "" })} />
      <InputField label="Title" name="title" required maxLength={200} defaultValue={initial.title} />
      <div className="flex flex-wrap gap-3">
        <SelectField
          label="Send as"
          name="kind"
          defaultValue={initial.kind}
          options={Object.entries(KINDS)}
        />
        <SelectField label="Risk" name="risk" defaultValue={initial.risk} options={Object.entries(RISKS)} />
      </div>
      <Field
        label="What the agent gets"
        errorFor="action action_invalid values_invalid approval_reserved too_large"
      >
        <textarea name="content" required dir="auto" defaultValue={initial.content} className="field" />
      </Field>
      {initial.data && (
        <Field label="Data that goes with the message (JSON)">
          <textarea name="data" defaultValue={initial.data} className="field font-mono" />
        </Field>
      )}
      <Field label="Background for the reviewers">
        <textarea
          name="summary"
          maxLength={4000}
          dir="auto"
          defaultValue={initial.summary}
          className="field"
        />
      </Field>
      <ActionError result={result} />
      <Button look="primary">Ask for approval</Button>
    </Form>
  );
}

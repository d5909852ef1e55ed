"use client";

import { ClipboardList } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/app/_ui/button";
import { Card } from "@/app/_ui/card";
import { useFirst } from "@/app/_ui/use-first";
import type { Form } from "@/lib/model/forms/form";
import { defaultsOf, readControls } from "@/lib/model/forms/values";
import { FormFields, typedInto } from "../../_components/form-fields";
import { useTyped } from "../../_components/use-typed";
import { COMPOSER, useReply } from "./reply";

interface Props {
  form: Form;
  /** The question that it answers. Left out for a form that starts a task. */
  question?: { taskId: string; pauseId: string };
  submitLabel: string;
  /** It then keeps what was typed, and posts nothing. */
  hidden: boolean;
}

/** A form that an agent asks to have filled in. It is posted with the composer, so that its text and files go along. */
export function AgentForm({ form, question, submitLabel, hidden }: Props): ReactNode {
  const { result, pending } = useReply();
  const draft = useTyped(question && `${question.taskId}/${question.pauseId}`);
  const kept = typedInto(form, useFirst(draft.typed), { whole: false });
  const shownFor = question?.pauseId ?? "start";
  const refused = result?.ok === false && result.typed?.formShownFor === shownFor ? result.typed : null;
  const invalid = result?.ok === false && result.code === "values_invalid";
  const typed = useFirst(refused ? typedInto(form, refused) : kept);
  const problems =
    refused && invalid ? readControls(form, defaultsOf(form), typedInto(form, refused)).problems : undefined;
  return (
    <fieldset
      hidden={hidden}
      disabled={hidden}
      onChange={({ target }) => draft.keep(target)}
      className="min-w-0"
    >
      <input type="hidden" form={COMPOSER} name="formShownFor" value={shownFor} />
      <Card icon={ClipboardList} label={form.title ?? "Form"}>
        <div className="space-y-3 p-3 md:p-4">
          {form.description && <p className="wrap-anywhere text-ink-2">{form.description}</p>}
          <FormFields
            form={form}
            values={defaultsOf(form)}
            typed={typed}
            problems={problems}
            postedWith={COMPOSER}
          />
          <Button look="primary" form={COMPOSER} name="sendsForm" value="true">
            {pending ? "Sending…" : (form.submitLabel ?? submitLabel)}
          </Button>
        </div>
      </Card>
    </fieldset>
  );
}

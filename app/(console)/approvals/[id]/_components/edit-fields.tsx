import type { ReactNode } from "react";
import { Exact } from "@/app/_ui/exact";
import { useFirst } from "@/app/_ui/use-first";
import type { ApprovalView } from "@/lib/approvals";
import type { Section } from "@/lib/model/actions";
import { readControls } from "@/lib/model/forms/values";
import { FormFields, type Typed, typedInto } from "../../../_components/form-fields";
import { useTyped } from "../../../_components/use-typed";
import { Changes } from "./changes";

interface Props {
  approval: ApprovalView;
  sections: Section[];
  /** What a page with no script posted last. */
  posted?: Typed;
}

/** Only what the person touched is their draft. The rest follows the request, should someone else revise it. */
export function EditFields({ approval: { id, editable, revision }, sections, posted }: Props): ReactNode {
  const sent = useFirst(posted ?? {});
  const draft = useTyped(id);
  const parts = sections.map((section, at) => {
    const whole = `section${at}` in sent;
    const typed = typedInto(section.form, { ...sent, ...draft.typed }, { section: at, whole });
    return { ...section, typed, filled: readControls(section.form, section.values, typed) };
  });

  return (
    <div onChange={({ target }) => draft.keep(target)} className="space-y-4">
      {parts.map(
        ({ tool, form, values, typed, filled }, at) =>
          editable.includes(at) && (
            <div key={`${revision}/${at}`} className="space-y-3">
              <input type="hidden" name={`section${at}`} value="" />
              {tool !== null && (
                <p className="font-mono text-sm font-medium">
                  <Exact text={tool} />
                </p>
              )}
              <FormFields form={form} values={values} typed={typed} section={at} problems={filled.problems} />
            </div>
          ),
      )}
      <Changes
        sections={sections}
        after={parts.map(({ filled }) => filled.values)}
        against={`revision ${revision}`}
      />
    </div>
  );
}

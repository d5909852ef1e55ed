import { type ReactNode, useId } from "react";
import { Checkbox, Select } from "@/app/_ui/fields";
import type { Field, Form } from "@/lib/model/forms/form";
import { textOf, fieldValue } from "@/lib/model/forms/values";
import type { JsonObject } from "@/lib/platform/json";

/** Texts by the names of their controls. */
export type Typed = Record<string, string | undefined>;

const controlName = (section: number, { name }: Field): string =>
  `field${section}.${encodeURIComponent(name)}`;

/** What `fill` takes. A browser posts nothing for a box that is not ticked, so `whole` says what silence means. */
export function typedInto(
  { fields }: Form,
  typed: Typed,
  { section = 0, whole = true } = {},
): (string | undefined)[] {
  return fields.map(
    (one) => typed[controlName(section, one)] ?? (whole && one.type === "boolean" ? "" : undefined),
  );
}

/** Untrimmed, so that a value which was left alone can be told from one that was changed. */
export function typedIn(form: FormData): Typed {
  return Object.fromEntries(
    [...form].flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
  );
}

interface Props {
  form: Form;
  values: JsonObject;
  /** Takes the place of `values`, in the order of the fields. */
  typed?: (string | undefined)[];
  section?: number;
  problems?: Map<string, string>;
  /** The ID of the `<form>` that the controls belong to, if it is not around them. */
  postedWith?: string;
}

/** An agent's form, for a question, a new task or an edit. */
export function FormFields({
  form,
  values,
  typed = [],
  section = 0,
  problems,
  postedWith,
}: Props): ReactNode {
  const id = useId();
  return form.fields.map((field, at) => {
    const { name, label, description, type, required } = field;
    const text = typed[at] ?? textOf(field, fieldValue(values, name));
    const problem = problems?.get(name);
    const [problemId, descriptionId] = [problem && `${id}problem${at}`, description && `${id}about${at}`];
    const control = {
      name: controlName(section, field),
      form: postedWith,
      "aria-invalid": !!problem,
      "aria-describedby": [problemId, descriptionId].filter(Boolean).join(" ") || undefined,
    };
    return (
      <div key={name} className="flex flex-col gap-1.5 wrap-anywhere">
        {type === "boolean" ? (
          <Checkbox {...control} value="true" defaultChecked={text !== ""}>
            {label}
          </Checkbox>
        ) : (
          <label className="contents">
            <span className="-order-1 font-medium">
              <bdi>{label}</bdi>{" "}
              {required && <span className="text-xs font-normal text-ink-3">Required</span>}
            </span>
            <Control field={field} text={text} {...control} />
          </label>
        )}
        {problemId && (
          <p id={problemId} className="-order-1 text-sm text-danger">
            This {problem}.
          </p>
        )}
        {descriptionId && (
          <p id={descriptionId} className="text-xs text-ink-3">
            {description}
          </p>
        )}
      </div>
    );
  });
}

function Control({ field, text, ...control }: { field: Field; text: string; name: string }): ReactNode {
  const { type, required, choices, min } = field;
  const props = { ...control, required, defaultValue: text };
  if (choices) {
    const options = new Map([
      ["", "Choose"],
      ...choices.map(({ value, label }) => [textOf(field, value), label] as const),
    ]);
    return (
      <Select {...props} options={[...options, ...(options.has(text) ? [] : [[text, text] as const])]} />
    );
  }
  // An input would drop the line breaks of a value that has some.
  if (type === "multiline" || type === "json" || text.includes("\n"))
    return <textarea {...props} dir="auto" className={`field ${type === "json" ? "font-mono" : ""}`} />;
  // A phone's keypad for numbers has no minus sign.
  const keypad = type !== "text" && (min ?? -1) >= 0 ? "decimal" : undefined;
  return (
    <input
      {...props}
      dir="auto"
      inputMode={keypad}
      autoComplete="off"
      autoCapitalize="off"
      className="field"
    />
  );
}

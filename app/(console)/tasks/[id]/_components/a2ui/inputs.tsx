import { type ChangeEvent, type ReactNode, useState } from "react";
import { Checkbox, Field } from "@/app/_ui/fields";
import { fromDateInput, toDateInput, toLastDateInput } from "@/lib/model/a2ui/dates";
import type { NodeOf } from "@/lib/model/a2ui/nodes";
import { readTextField } from "@/lib/model/a2ui/typed-text";
import { CheckMessages } from "./check-messages";
import { useInput } from "./use-input";

const NOT_SECRET = "Hidden only here. Once it is sent, anyone who can read this task can see it.";
/** Without a last day the browser takes years of six digits, which ISO 8601 writes differently. */
const LATEST = "9999-12-31T23:59";

const labelOf = ({ label }: { label: string }): ReactNode => label && <bdi>{label}</bdi>;

export function TextField({ node }: { node: NodeOf<"textField"> }): ReactNode {
  const { value, change, messages, about } = useInput<string>(node);
  const { variant } = node;
  // "1,5" stays on the screen while the data holds "1.5".
  const [typed, setTyped] = useState<{ text: string; value: string }>();
  const common = {
    ...about,
    value: typed?.value === value ? typed.text : value,
    onChange({ target: { value: text } }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      const read = readTextField(text, variant);
      setTyped({ text, value: read.value });
      change(read.value, read.problem);
    },
    // A browser must not fill an agent's field with a password that it saved for this site.
    autoComplete: variant === "obscured" ? "new-password" : "off",
    dir: "auto",
    className: "field",
  };
  return (
    <div>
      <Field label={labelOf(node)}>
        {variant === "longText" ? (
          <textarea {...common} />
        ) : (
          // Never of the type `number`, in which a browser drops a comma without a word.
          <input {...common} type={variant === "obscured" ? "password" : "text"} />
        )}
      </Field>
      <CheckMessages {...messages} hint={variant === "obscured" ? NOT_SECRET : undefined} />
    </div>
  );
}

export function CheckBox({ node }: { node: NodeOf<"checkBox"> }): ReactNode {
  const { value, change, messages, about } = useInput<boolean>(node);
  return (
    <div>
      <Checkbox {...about} checked={value} onChange={({ target }) => change(target.checked)}>
        {node.label}
      </Checkbox>
      <CheckMessages {...messages} />
    </div>
  );
}

export function Slider({ node }: { node: NodeOf<"slider"> }): ReactNode {
  const { value, change, messages, about } = useInput<number>(node);
  const { min, max } = node;
  // The catalog has no step. Whole ends mean whole numbers, except from 0 to 1.
  const step = Number.isInteger(min) && Number.isInteger(max) && max - min > 1 ? 1 : (max - min) / 100;
  return (
    <div>
      <Field label={labelOf(node)}>
        <span className="flex items-center gap-3">
          <input
            {...about}
            type="range"
            {...{ min, max, step, value }}
            onChange={({ target }) => change(target.valueAsNumber)}
            className="h-touch min-w-0 flex-1 accent-accent md:h-control"
          />
          <span aria-hidden className="min-w-8 text-end tabular-nums">
            {value}
          </span>
        </span>
      </Field>
      <CheckMessages {...messages} />
    </div>
  );
}

export function DateTimeInput({ node }: { node: NodeOf<"dateTime"> }): ReactNode {
  const { value, change, messages, about } = useInput<string>(node);
  const { kind } = node;
  return (
    <div>
      <Field label={labelOf(node)}>
        <input
          {...about}
          type={kind}
          value={toDateInput(value, kind)}
          min={toDateInput(node.min, kind)}
          max={toLastDateInput(node.max || LATEST, kind)}
          onChange={({ target }) => change(fromDateInput(target.value, kind))}
          className="field out-of-range:border-danger"
        />
      </Field>
      <CheckMessages {...messages} />
    </div>
  );
}

import type { ComponentProps, ReactNode } from "react";
import { Field, type FieldProps } from "./form";

export { Checkbox, Field } from "./form";

type Labelling = Omit<FieldProps, "children">;

type InputProps = Labelling & ComponentProps<"input">;

export function InputField({ label, hint, errorFor, ...props }: InputProps): ReactNode {
  return (
    <Field label={label} hint={hint} errorFor={errorFor}>
      <input className="field" {...props} />
    </Field>
  );
}

/** What someone calls a thing that they make. */
export function NameField(props: InputProps): ReactNode {
  return <InputField name="name" required maxLength={120} {...props} />;
}

/** For addresses, names and keys, which no keyboard should correct. */
export function VerbatimField({
  label,
  hint,
  errorFor,
  multiline,
  ...props
}: InputProps & ComponentProps<"textarea"> & { multiline?: boolean }): ReactNode {
  const control = { autoCapitalize: "off", autoComplete: "off", spellCheck: false, ...props };
  return (
    <Field label={label} hint={hint} errorFor={errorFor}>
      {multiline ? (
        <textarea rows={4} className="field font-mono" {...control} />
      ) : (
        <input className="field" {...control} />
      )}
    </Field>
  );
}

export type Option = readonly [value: string | number, label: string, group?: string];

type SelectProps = ComponentProps<"select"> & { options: readonly Option[] };

export function Select({ options, ...props }: SelectProps): ReactNode {
  const within = (name?: string): ReactNode[] =>
    options
      .filter(([, , group]) => group === name)
      .map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ));
  return (
    <select className="field" {...props}>
      {[...new Set(options.map(([, , group]) => group))].flatMap((name) =>
        name ? (
          <optgroup key={name} label={name}>
            {within(name)}
          </optgroup>
        ) : (
          within()
        ),
      )}
    </select>
  );
}

export function SelectField({ label, hint, errorFor, ...props }: Labelling & SelectProps): ReactNode {
  return (
    <Field label={label} hint={hint} errorFor={errorFor}>
      <Select {...props} />
    </Field>
  );
}

/** For a menu of things that have names. */
export const named = (things: { id: string; name: string }[]): Option[] =>
  things.map(({ id, name }) => [id, name]);

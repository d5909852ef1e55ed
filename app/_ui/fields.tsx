import type { ComponentProps, ReactNode } from "react";
import { Field, type FieldProps } from "./form";

export { Checkbox, Field } from "./form";

/** For addresses, names and keys, which no keyboard should correct. */
export function VerbatimField({
  label,
  hint,
  errorFor,
  multiline,
  ...props
}: Omit<FieldProps, "children"> &
  ComponentProps<"input"> &
  ComponentProps<"textarea"> & { multiline?: boolean }): ReactNode {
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

export function Select({
  options,
  ...props
}: ComponentProps<"select"> & { options: readonly Option[] }): ReactNode {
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

/** For a menu of things that have names. */
export const named = (things: { id: string; name: string }[]): Option[] =>
  things.map(({ id, name }) => [id, name]);

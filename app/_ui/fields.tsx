import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from "react";

interface FieldProps {
  label: ReactNode;
  hint?: string;
  /** The control. */
  children: ReactElement<{ "aria-describedby"?: string }>;
}

/** Lay several out in a `flex flex-wrap items-end gap-2` form. */
export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="min-w-36 flex-1 space-y-1.5">
      <label className="block space-y-1.5">
        <span className="block font-medium empty:hidden">{label}</span>
        {hint ? cloneElement(children, { "aria-describedby": id }) : children}
      </label>
      {hint && (
        <p id={id} className="text-xs text-ink-3">
          {hint}
        </p>
      )}
    </div>
  );
}

/** For addresses, names and keys, which no keyboard should correct. */
export function VerbatimField({
  label,
  hint,
  multiline,
  ...props
}: Omit<FieldProps, "children"> &
  ComponentProps<"input"> &
  ComponentProps<"textarea"> & { multiline?: boolean }): ReactNode {
  const control = { autoCapitalize: "off", autoComplete: "off", spellCheck: false, ...props };
  return (
    <Field label={label} hint={hint}>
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

export function Checkbox({
  hint,
  children,
  ...props
}: ComponentProps<"input"> & { hint?: string }): ReactNode {
  return (
    <label className="flex min-h-touch items-center gap-2 md:min-h-control">
      <input type="checkbox" className="size-4 shrink-0 accent-accent" {...props} />
      <span className="min-w-0 wrap-anywhere">
        {children}
        {hint && <span className="block text-xs text-ink-3">{hint}</span>}
      </span>
    </label>
  );
}

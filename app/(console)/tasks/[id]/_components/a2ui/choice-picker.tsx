import { type ReactNode, useId, useState } from "react";
import type { NodeOf } from "@/lib/model/a2ui/nodes";
import { CheckMessages } from "./check-messages";
import { useInput } from "./use-input";

const OPTION = "flex min-h-touch items-center gap-2 md:min-h-control";
const CHIP = `${OPTION} rounded-full border border-line-strong px-3 has-checked:border-accent has-checked:bg-accent-soft`;

export function ChoicePicker({ node }: { node: NodeOf<"choicePicker"> }): ReactNode {
  const { value, change, messages, about } = useInput<string[]>(node);
  const { label, options, multiple, chips, filterable } = node;
  const name = useId();
  const [filter, setFilter] = useState("");
  const chosen = new Set(value);
  const offered = new Set(options.map((option) => option.value));
  const sought = filterable ? filter.trim().toLowerCase() : "";
  const shown = options.filter((option) => option.label.toLowerCase().includes(sought));

  function toggle(option: string, checked: boolean): void {
    const others = multiple ? value.filter((one) => one !== option && offered.has(one)) : [];
    change(checked ? [...others, option] : others);
  }

  return (
    <fieldset {...about} className="min-w-0">
      <legend dir="auto" className="mb-1.5 font-medium empty:hidden">
        {label}
      </legend>
      {filterable && (
        <input
          type="search"
          aria-label={`Filter ${label || "the options"}`}
          placeholder="Filter…"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
          className="field mb-1.5"
        />
      )}
      <div className={chips ? "flex flex-wrap gap-2" : undefined}>
        {shown.map((option, at) => (
          <label key={at} className={chips ? CHIP : OPTION}>
            <input
              type={multiple ? "checkbox" : "radio"}
              name={name}
              checked={chosen.has(option.value)}
              onChange={({ target }) => toggle(option.value, target.checked)}
              className="size-4 shrink-0 accent-accent"
            />
            <bdi>{option.label || option.value}</bdi>
          </label>
        ))}
        {shown.length === 0 && <p className="text-ink-2">No options{sought && " match"}.</p>}
      </div>
      <CheckMessages {...messages} />
    </fieldset>
  );
}

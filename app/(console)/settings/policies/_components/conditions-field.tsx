"use client";

import { CircleCheck, CircleX } from "lucide-react";
import { type ReactNode, useId, useRef, useState } from "react";
import { Disclosure } from "@/app/_ui/disclosure";
import { Field } from "@/app/_ui/fields";
import { WithCode } from "@/app/_ui/with-code";
import { describeCondition, EXAMPLES } from "@/lib/approvals/policies/conditions/describe";
import { likelyMeaning } from "@/lib/approvals/policies/conditions/likely-meaning";
import { readableConditions, readCondition } from "@/lib/approvals/policies/conditions/syntax";

/** The conditions as text, how Taskbay reads each of them, and the operators to choose from. */
export function ConditionsField({
  initial = "",
  approves,
  refused,
}: {
  initial?: string;
  approves: boolean;
  /** The text of the last save that failed, whose problems the field shows already. */
  refused?: string;
}): ReactNode {
  const [text, setText] = useState(initial);
  const textarea = useRef<HTMLTextAreaElement>(null);
  const meaningsId = useId();
  const lines = text.split("\n").filter((line) => line.trim());

  /** Selects the example's argument, which is the first thing to replace. */
  function add(example: string): void {
    const field = textarea.current;
    if (!field) return;
    field.value = `${field.value.trimEnd()}\n${example}`.trimStart();
    const start = field.value.length - example.length;
    field.focus();
    field.setSelectionRange(start, start + example.indexOf(" "));
    setText(field.value);
  }

  return (
    <div className="space-y-2">
      <Field label="Conditions, one per line">
        <textarea
          ref={textarea}
          name="conditions"
          defaultValue={initial}
          onChange={({ target }) => setText(target.value)}
          rows={Math.max(2, lines.length)}
          placeholder="amount > 500"
          autoCapitalize="off"
          spellCheck={false}
          aria-describedby={meaningsId}
          className="field font-mono"
        />
      </Field>
      <ul id={meaningsId} aria-label="How Taskbay reads them" className="space-y-1 text-sm empty:hidden">
        {(text === refused?.replaceAll("\r", "") ? [] : lines).map((line, at) => (
          <ConditionMeaning key={at} line={line} lines={lines} approves={approves} />
        ))}
      </ul>
      <Disclosure summary="Add a condition from an example">
        <div className="flex flex-wrap gap-2">
          {Object.values(EXAMPLES).map((example) => (
            <button
              key={example}
              type="button"
              onClick={() => add(example)}
              className="min-h-touch rounded-md border px-2 text-start font-mono text-xs hover:bg-subtle md:min-h-8"
            >
              {example}
            </button>
          ))}
        </div>
      </Disclosure>
    </div>
  );
}

function ConditionMeaning({
  line,
  lines,
  approves,
}: {
  line: string;
  lines: string[];
  approves: boolean;
}): ReactNode {
  const condition = readCondition(line);
  if ("problem" in condition)
    return (
      <li className="flex gap-2 text-danger">
        <CircleX className="mt-0.5" />
        <span className="min-w-0 wrap-anywhere">
          <WithCode text={`\`${line.trim()}\` ${condition.problem}.`} />
        </span>
      </li>
    );
  const better = approves && condition.operator === "contains" && likelyMeaning(condition);
  return (
    <li className="flex gap-2 text-ink-2">
      <CircleCheck className="mt-0.5 text-success" />
      <span className="min-w-0 wrap-anywhere">
        {describeCondition(condition, readableConditions(lines), approves)}.
        {better && <WithCode text={` You probably want \`${better}\`.`} />}
      </span>
    </li>
  );
}

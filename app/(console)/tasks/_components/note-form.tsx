"use client";

import { StickyNote } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { Button, IconLabel } from "@/app/_ui/button";
import { Field } from "@/app/_ui/fields";
import { PopoverForm } from "@/app/_ui/popover-form";
import { useFirst } from "@/app/_ui/use-first";
import { useTyped } from "../../_components/use-typed";
import { addNoteAction } from "../../inbox/actions";

/** What stands between the last @ and the caret. */
const BEGUN = /(?<![a-z0-9._])@([^@\n]{0,40})$/i;

export function NoteForm({
  taskId,
  nonce,
  names,
}: {
  taskId: string;
  nonce: string;
  names: string[];
}): ReactNode {
  const textarea = useRef<HTMLTextAreaElement>(null);
  const draft = useTyped(`${taskId}/note`);
  const [added, setAdded] = useState(0);
  const [begun, setBegun] = useState<string | null>(null);
  const fits = (name: string): boolean =>
    begun !== null && ` ${name.toLowerCase()}`.includes(` ${begun.toLowerCase()}`);
  const suggestions = [...new Set(names)].filter(fits).slice(0, 6);

  function mention(name: string): void {
    const field = textarea.current;
    field?.setRangeText(`${name} `, field.selectionStart - (begun?.length ?? 0), field.selectionStart, "end");
    field?.focus();
    draft.keep(field);
    setBegun(null);
  }

  function completeOnTab(event: KeyboardEvent): void {
    if (event.key !== "Tab" || event.shiftKey || !suggestions[0]) return;
    event.preventDefault();
    mention(suggestions[0]);
  }

  return (
    <PopoverForm
      trigger={<IconLabel icon={StickyNote} label="Note" />}
      title="Add a note"
      shortcut={{ key: "N", label: "Add a note" }}
      action={addNoteAction}
      fields={{ taskId, nonce: `${useFirst(nonce)}/${added}` }}
      onDone={() => (setAdded(added + 1), setBegun(null), draft.forget())}
    >
      <Field label="For your colleagues">
        <textarea
          ref={textarea}
          name="body"
          required
          dir="auto"
          placeholder="Type @ to notify someone"
          defaultValue={draft.typed.body}
          onChange={({ target }) => draft.keep(target)}
          onKeyDown={completeOnTab}
          onSelect={({ currentTarget: { value, selectionStart } }) =>
            setBegun(BEGUN.exec(value.slice(0, selectionStart))?.[1] ?? null)
          }
          className="field"
        />
      </Field>
      <div
        role="group"
        aria-label="People to mention; Tab takes the first"
        aria-live="polite"
        className="flex flex-wrap gap-1 empty:hidden"
      >
        {suggestions.map((name) => (
          <Button key={name} type="button" onClick={() => mention(name)}>
            <bdi className="max-w-64 truncate">@{name}</bdi>
          </Button>
        ))}
      </div>
      <div className="flex items-center justify-between gap-3">
        <p className="text-xs text-ink-3">It is never sent to the agent, and cannot be changed or deleted.</p>
        <Button look="primary">Add note</Button>
      </div>
    </PopoverForm>
  );
}

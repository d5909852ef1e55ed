"use client";

import { Paperclip, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button, buttonClass } from "@/app/_ui/button";
import { formatBytes } from "@/app/_ui/format";
import { Notice } from "@/app/_ui/notice";
import { attachmentProblem } from "./attachment-limits";
import { COMPOSER, useReply } from "./reply";

interface Props {
  /** Where the message goes, as fields of `composeAction`. */
  target: Record<string, string>;
  placeholder: string;
  hint: string;
  /** Null when the button of an agent's form is the only way to send. */
  submitLabel: string | null;
  examples?: string[];
  autoFocus?: boolean;
  /** Further fields, above the text. */
  children?: ReactNode;
}

export function Composer({
  target,
  placeholder,
  hint,
  submitLabel,
  examples = [],
  autoFocus,
  children,
}: Props): ReactNode {
  const { textareaRef, draft, change, result, pending, formProps } = useReply();
  const { files, lostFiles, key } = draft;
  const fileInput = useRef<HTMLInputElement>(null);
  const sendButton = useRef<HTMLButtonElement>(null);
  const tooMuch = attachmentProblem(files);

  // Files can be picked before the page's script has arrived.
  useEffect(() => {
    if (fileInput.current?.files?.length)
      fileInput.current.dispatchEvent(new Event("change", { bubbles: true }));
  }, []);

  /** A message answers what its author saw on starting to write, whatever the page has come to show since. */
  function edited(attached = files): void {
    const seen = textareaRef.current?.value || attached.length > 0 ? (draft.target ?? target) : null;
    change(() => ({
      ...(seen !== draft.target && { target: seen }),
      ...(attached !== files && {
        files: attached,
        lostFiles: lostFiles.filter((name) => !attached.some((file) => file.name === name)),
      }),
    }));
  }

  function attach(input: HTMLInputElement): void {
    edited([...files, ...(input.files ?? [])]);
    input.value = "";
  }

  function sendOnShortcut(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && !tooMuch)
      event.currentTarget.form?.requestSubmit(sendButton.current);
  }

  function takeExample(example: string): void {
    if (textareaRef.current) textareaRef.current.value = example;
    textareaRef.current?.focus();
  }

  return (
    <form {...formProps} id={COMPOSER} className="space-y-3">
      <HiddenFields fields={{ ...(draft.target ?? target), key }} />
      {children}
      <ActionError result={tooMuch ? { ok: false, error: tooMuch } : result} />
      {lostFiles.length > 0 && (
        <Notice tone="warning">The page was reloaded. Attach again: {lostFiles.join(", ")}</Notice>
      )}
      <div className="rounded-xl border border-control bg-subtle outline-accent has-[textarea:focus-visible]:outline-2 md:rounded-lg">
        <textarea
          ref={textareaRef}
          name="text"
          aria-label="Message"
          dir="auto"
          defaultValue={result?.ok === false ? result.typed?.text : undefined}
          placeholder={placeholder}
          autoFocus={autoFocus}
          readOnly={pending}
          onChange={() => edited()}
          onKeyDown={sendOnShortcut}
          className={`block field-sizing-content max-h-[35dvh] w-full resize-none px-3.5 pt-2.5 text-md outline-none! md:text-base ${autoFocus ? "min-h-32" : "min-h-9"}`}
        />
        <ul className="flex max-h-24 flex-wrap gap-1.5 overflow-y-auto px-3 pt-2 empty:hidden">
          {files.map((file, at) => (
            <li key={at} className="flex max-w-full items-center gap-1.5 rounded-md bg-fill ps-2 text-xs">
              <span className="truncate">{file.name}</span>
              <span className="shrink-0 text-ink-3">{formatBytes(file.size)}</span>
              <button
                type="button"
                aria-label={`Remove ${file.name}`}
                onClick={() => edited(files.toSpliced(at, 1))}
                className="grid size-touch shrink-0 place-items-center md:size-6"
              >
                <X className="size-3.5" />
              </button>
            </li>
          ))}
        </ul>
        <div className="flex items-center gap-1 p-1.5 md:p-2">
          <label
            title="Attach files"
            className={`${buttonClass("quiet")} relative cursor-pointer outline-accent has-focus-visible:outline-2 md:px-0!`}
          >
            <Paperclip />
            <input
              ref={fileInput}
              type="file"
              name="files"
              multiple
              aria-label="Attach files"
              onChange={({ currentTarget }) => attach(currentTarget)}
              className="sr-only"
            />
          </label>
          <p className="me-auto line-clamp-2 pe-2 text-xs text-ink-3">{hint}</p>
          {submitLabel && (
            <Button
              ref={sendButton}
              look="primary"
              formNoValidate
              disabled={tooMuch !== null}
              title="Ctrl+Enter or ⌘Enter"
            >
              {pending ? "Sending…" : submitLabel}
            </Button>
          )}
        </div>
      </div>
      {examples.length > 0 && (
        <div className="space-y-1.5">
          <p className="text-xs text-ink-3">Examples from the agent</p>
          {examples.map((example) => (
            <button
              key={example}
              type="button"
              dir="auto"
              onClick={() => takeExample(example)}
              className="block min-h-touch max-w-full rounded-md border px-2.5 py-1.5 text-start wrap-anywhere text-ink-2 hover:bg-fill md:min-h-0"
            >
              {example}
            </button>
          ))}
        </div>
      )}
    </form>
  );
}

"use client";

import { Paperclip, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { v4 as uuid } from "uuid";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button, buttonClass } from "@/app/_ui/button";
import { formatBytes } from "@/app/_ui/format";
import { useAction } from "@/app/_ui/use-action";
import { composeAction } from "../actions";
import { attachmentProblem } from "./attachment-limits";
import { useAttachments } from "./use-attachments";
import { useDraft } from "./use-draft";

interface Props {
  /** Where the message goes, as fields of `composeAction`. */
  target: Record<string, string>;
  firstKey: string;
  /** Under it, unsent text outlives a look at another page. */
  draftKey?: string;
  placeholder: string;
  hint: string;
  submitLabel: string;
  examples?: string[];
  autoFocus?: boolean;
  /** Further fields, above the text. */
  children?: ReactNode;
}

export function Composer({
  target,
  firstKey,
  draftKey,
  placeholder,
  hint,
  submitLabel,
  examples = [],
  autoFocus,
  children,
}: Props): ReactNode {
  const textarea = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const [files, setFiles] = useAttachments(fileInput);
  const [key, setKey] = useState(firstKey);
  // A message answers what its author saw on starting to write, whatever the page has come to show since.
  const [seen, setSeen] = useState<Props["target"] | null>(null);
  const saveDraft = useDraft(draftKey, textarea, setSeen);

  const { result, pending, formProps } = useAction(composeAction, {
    settles: "Sent",
    onResult(answer) {
      // With no answer at all, the message may have been taken, and only the same key makes a retry safe.
      if (!answer.ok && !answer.code) return;
      setKey(uuid());
      setSeen(null);
      if (answer.ok) setFiles([]);
      if (answer.ok && textarea.current) textarea.current.value = "";
      saveDraft(answer.ok ? "" : (textarea.current?.value ?? ""), null);
    },
  });
  const tooMuch = attachmentProblem(files);

  // Files can be picked before the page's script has arrived.
  useEffect(() => {
    if (fileInput.current?.files?.length)
      fileInput.current.dispatchEvent(new Event("change", { bubbles: true }));
  }, []);

  function sendOnShortcut(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey) && !tooMuch)
      event.currentTarget.form?.requestSubmit();
  }

  function takeExample(example: string): void {
    if (textarea.current) textarea.current.value = example;
    textarea.current?.focus();
  }

  return (
    <form {...formProps} className="space-y-3">
      <HiddenFields fields={{ ...(seen ?? target), key }} />
      {children}
      <ActionError result={tooMuch ? { ok: false, error: tooMuch } : result} />
      <div className="rounded-xl border border-control bg-subtle outline-accent has-[textarea:focus-visible]:outline-2 md:rounded-lg">
        <textarea
          ref={textarea}
          name="text"
          aria-label="Message"
          dir="auto"
          defaultValue={result?.ok === false ? result.typed?.text : undefined}
          placeholder={placeholder}
          autoFocus={autoFocus}
          readOnly={pending}
          onChange={({ currentTarget: { value } }) => {
            setSeen(value ? (seen ?? target) : null);
            saveDraft(value, seen ?? target);
          }}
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
                onClick={() => setFiles(files.toSpliced(at, 1))}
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
              onChange={({ currentTarget }) =>
                setFiles([...new Set([...files, ...(currentTarget.files ?? [])])])
              }
              className="sr-only"
            />
          </label>
          <p className="me-auto line-clamp-2 pe-2 text-xs text-ink-3">{hint}</p>
          <Button look="primary" disabled={tooMuch !== null} title="Ctrl+Enter or ⌘Enter">
            {pending ? "Sending…" : submitLabel}
          </Button>
        </div>
      </div>
      {examples.length > 0 && (
        <div className="space-y-1.5">
          <p className="text-xs text-ink-3">Examples from the agent&apos;s card</p>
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

"use client";

import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef } from "react";
import { ActionError, HiddenFields } from "./action-form";
import { Button } from "./button";
import { Form } from "./form";
import { focusFirst, type Shortcut, Shortcuts } from "./shortcuts";
import { type Action, useAction } from "./use-action";

interface Props<Value> {
  trigger: ReactNode;
  title: string;
  action: Action<Value>;
  fields?: Record<string, string | string[]>;
  shortcut?: Omit<Shortcut, "run"> & { first?: boolean };
  onDone?: (value: Value, form: FormData) => void;
  children: ReactNode;
}

/** A button that opens a small form. Closing it keeps what was typed, and it closes itself once it has worked. */
export function PopoverForm<Value>(props: Props<Value>): ReactNode {
  const { trigger, title, action, fields = {}, shortcut, onDone, children } = props;
  const id = useId();
  const box = useRef<HTMLDivElement>(null);
  const { result, pending, formProps } = useAction(action, {
    clears: true,
    onResult(answer, form) {
      if (!answer.ok) return;
      box.current?.hidePopover();
      onDone?.(answer.value, form);
    },
  });

  function open(): void {
    box.current?.showPopover();
    focusFirst(box.current);
  }

  function submitOnShortcut(event: KeyboardEvent<HTMLFormElement>): void {
    if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }

  return (
    <>
      {shortcut && <Shortcuts first={shortcut.first} shortcuts={[{ ...shortcut, run: open }]} />}
      <Button
        type="button"
        look="quiet"
        popoverTarget={id}
        title={shortcut?.key && `${shortcut.label} (${shortcut.key})`}
        onClick={(event) => (event.preventDefault(), open())}
      >
        {trigger}
      </Button>
      <div ref={box} id={id} popover="auto" role="dialog" aria-label={title} className="popover w-96">
        <Form
          {...formProps}
          result={result}
          onKeyDown={submitOnShortcut}
          aria-busy={pending}
          className="space-y-3 aria-busy:opacity-60"
        >
          <p className="pe-8 text-md font-semibold">{title}</p>
          <HiddenFields fields={fields} />
          {children}
          <ActionError result={result} />
        </Form>
        <span className="absolute end-1.5 top-1.5">
          <Button type="button" look="quiet" aria-label="Close" popoverTarget={id} popoverTargetAction="hide">
            <X />
          </Button>
        </span>
      </div>
      {result?.ok === false && (
        <noscript>
          <ActionError result={result} />
        </noscript>
      )}
    </>
  );
}

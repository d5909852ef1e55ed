"use client";

import {
  AlarmClockOff,
  Ban,
  BellOff,
  CalendarClock,
  Hand,
  type LucideIcon,
  Unplug,
  UserMinus,
  UserPlus,
} from "lucide-react";
import { type ReactNode, use, useRef, useState } from "react";
import { v4 as uuid } from "uuid";
import { ActionError, HiddenFields } from "@/app/_ui/action-form";
import { Button, IconLabel } from "@/app/_ui/button";
import { SelectField } from "@/app/_ui/fields";
import { memberName } from "@/app/_ui/member-name";
import { PopoverForm } from "@/app/_ui/popover-form";
import { Shortcuts } from "@/app/_ui/shortcuts";
import { OnItemDone, useAction } from "@/app/_ui/use-action";
import { useHydrated } from "@/app/_ui/use-hydrated";
import { WhenField } from "@/app/_ui/when-field";
import type { Bulk, BulkResult } from "@/lib/inbox";
import type { Colleague } from "@/lib/ownership";
import { plural } from "@/lib/platform/plural";
import { actOnTasksAction } from "../../inbox/actions";
import { WHAT_ABANDONING_DOES } from "./abandon-words";

export type Verb = Bulk["action"];

/** `done` says what has happened once it has worked. One that `settles` leads on to the inbox's next item. */
const VERBS: Record<Verb, { icon: LucideIcon; label: string; key?: string; done: string; settles?: true }> = {
  claim: { icon: Hand, label: "Claim", key: "M", done: "Claimed" },
  release: { icon: UserMinus, label: "Release", key: "U", done: "Released" },
  assign: { icon: UserPlus, label: "Assign", key: "G", done: "Assigned", settles: true },
  due: { icon: CalendarClock, label: "Due", key: "T", done: "Changed the due time of" },
  snooze: { icon: BellOff, label: "Snooze", key: "H", done: "Snoozed", settles: true },
  wake: { icon: AlarmClockOff, label: "End snooze", key: "H", done: "Brought back" },
  cancel: { icon: Ban, label: "Cancel", done: "Asked to cancel", settles: true },
  abandon: { icon: Unplug, label: "Abandon", done: "Abandoned", settles: true },
};

interface Props {
  taskIds: string[];
  offered: Verb[];
  colleagues: Colleague[];
  /** The reader's membership. */
  me: string;
  /** Given for a selection, whose keys then come before those of the open task. */
  onDone?: (results: BulkResult[], done: string) => void;
}

/** The same controls for one task and for many. */
export function TaskActions({ taskIds, offered, colleagues, me, onDone }: Props): ReactNode {
  const [nonce, setNonce] = useState(() => uuid());
  const settled = use(OnItemDone);
  const hydrated = useHydrated();
  const what = taskIds.length === 1 ? "this task" : plural(taskIds.length, "task");

  const controls = offered.map((verb) => {
    const { icon: Icon, label, key, done, settles } = VERBS[verb];
    const title =
      verb === "due"
        ? `Set a due time for ${what}`
        : verb === "wake"
          ? `Bring ${what} back`
          : `${label} ${what}`;
    const props = {
      title,
      fields: { verb, taskId: taskIds, nonce: hydrated ? nonce : "" },
      shortcut: { key, label: title, first: !!onDone },
      trigger: (
        <IconLabel
          icon={Icon}
          label={verb === "cancel" ? `Cancel ${taskIds.length === 1 ? "task" : "tasks"}` : label}
        />
      ),
      onDone(results: BulkResult[], form?: FormData) {
        setNonce(uuid());
        onDone?.(results, done);
        const worked = results.filter(({ ok }) => ok);
        const detail = !onDone && worked[0]?.detail;
        if (settles && form?.get("membershipId") !== me)
          settled(
            detail ? `${done}. ${detail.replace(/\.$/, "")}` : done,
            worked.map(({ taskId }) => taskId),
          );
      },
    };
    const fields = fieldsOf(verb, colleagues);
    return fields ? (
      <PopoverForm key={verb} {...props} action={actOnTasksAction}>
        {fields}
      </PopoverForm>
    ) : (
      <OneClickAction key={verb} {...props} />
    );
  });
  // A selection takes even the keys that it has no use for, which would otherwise act on the open task.
  const idle = Object.values(VERBS).filter(
    ({ key }) => key && offered.every((verb) => VERBS[verb].key !== key),
  );
  return (
    <>
      {onDone && <Shortcuts first shortcuts={idle.map(({ key }) => ({ key, label: "" }))} />}
      {controls}
    </>
  );
}

function fieldsOf(verb: Verb, colleagues: Colleague[]): ReactNode {
  switch (verb) {
    case "assign": {
      const owners = colleagues.filter(({ mayOwn }) => mayOwn);
      const options = owners.map(
        (one) => [one.membershipId, `${memberName(one)}${one.away ? " (away)" : ""}`] as const,
      );
      return (
        <div className="flex items-end gap-2">
          <SelectField
            label="To"
            errorFor="assignee_ineligible"
            name="membershipId"
            required
            options={[["", "Choose"], ...options]}
          />
          <Button look="primary">Assign</Button>
        </div>
      );
    }
    case "due":
      return (
        <>
          <WhenField label="Due" verb="Set" presets={["In 1 hour", "In 4 hours", "Tomorrow 17:00"]} />
          <Button name="clear" value="yes" look="quiet">
            No due time
          </Button>
        </>
      );
    case "snooze":
      return (
        <>
          <WhenField label="Until" verb="Snooze" presets={["In 1 hour", "Tomorrow 9:00", "Monday 9:00"]} />
          <p className="text-xs text-ink-3">
            Only for you. It comes back early with anything new, and 15 minutes before a deadline.
          </p>
        </>
      );
    case "cancel":
      return (
        <>
          <p className="text-ink-2">
            Taskbay asks the agent to stop. What it has already done is not undone.
          </p>
          <Button look="primary">Yes, cancel</Button>
        </>
      );
    case "abandon":
      return (
        <>
          <p className="text-ink-2">{WHAT_ABANDONING_DOES}</p>
          <Button look="primary">Yes, abandon</Button>
        </>
      );
    default:
      return null;
  }
}

interface AtOnceProps {
  trigger: ReactNode;
  fields: Record<string, string | string[]>;
  shortcut: { key?: string; label: string; first: boolean };
  onDone: (results: BulkResult[]) => void;
}

function OneClickAction({ trigger, fields, shortcut, onDone }: AtOnceProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const { result, pending, formProps } = useAction(actOnTasksAction, {
    onResult: (answer) => answer.ok && onDone(answer.value),
  });
  return (
    <>
      <form ref={form} {...formProps} aria-busy={pending} className="aria-busy:opacity-60">
        <Shortcuts
          first={shortcut.first}
          shortcuts={[{ ...shortcut, run: () => form.current?.requestSubmit() }]}
        />
        <HiddenFields fields={fields} />
        <Button look="quiet" title={`${shortcut.label} (${shortcut.key})`}>
          {trigger}
        </Button>
      </form>
      <div className="order-last w-full p-1 empty:hidden">
        <ActionError result={result} />
      </div>
    </>
  );
}

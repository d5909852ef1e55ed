import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "@/app/_ui/button";
import { Key } from "@/app/_ui/shortcuts";
import type { Choice } from "./choices";

export const CHOICES: Record<Choice, { label: string; key: string; confirm: string; place: string }> = {
  approve: {
    label: "Approve",
    key: "A",
    confirm: "Yes, approve",
    place: "order-5 flex-[2_1_50%] md:order-1",
  },
  reject: {
    label: "Reject",
    key: "R",
    confirm: "Reject",
    place: "order-4 flex-[1_1_25%] md:order-2 md:me-auto",
  },
  edit: { label: "Edit", key: "E", confirm: "Save the edit", place: "order-1 flex-auto md:order-3" },
  request_changes: {
    label: "Request changes",
    key: "C",
    confirm: "Request changes",
    place: "order-2 flex-auto md:order-4",
  },
  delegate: { label: "Delegate", key: "D", confirm: "Delegate", place: "order-3 flex-auto md:order-5" },
  revise: { label: "Revise", key: "E", confirm: "Save the revision", place: "flex-auto" },
};

export const DONE: Record<Choice, string> = {
  approve: "Approved",
  reject: "Rejected",
  edit: "Edited",
  request_changes: "Changes requested",
  delegate: "Delegated",
  revise: "Revised",
};

interface Props {
  choices: Choice[];
  /** Whether one tap approves. High risk takes a second step. */
  oneStep: boolean;
  open(choice: Choice): void;
  addressOf(choice: Choice): string;
}

/** Each is a link to the same page with its panel open, so it works before the script has loaded. */
export function ChoiceBar({ choices, oneStep, open, addressOf }: Props): ReactNode {
  const twoRows = choices.length > 3 || (choices.length === 3 && choices.includes("approve"));
  return (
    <div className="flex flex-wrap gap-2">
      {twoRows && <span className="order-4 -mt-2 basis-full md:hidden" />}
      {choices.map((choice) => {
        const { label, key, place } = CHOICES[choice];
        const className = `${buttonClass(choice === "approve" ? "primary" : "secondary")} ${place} md:flex-none`;
        const content = (
          <>
            {choice === "approve" ? <Check /> : choice === "reject" && <X />}
            {label}
            <span aria-hidden className="contents">
              <Key>{key}</Key>
            </span>
          </>
        );
        return choice === "approve" && oneStep ? (
          <button key={choice} name="outcome" value={choice} className={`${className} arming`}>
            {content}
          </button>
        ) : (
          <a
            key={choice}
            href={addressOf(choice)}
            className={className}
            onClick={(event) => {
              event.preventDefault();
              open(choice);
            }}
          >
            {content}
          </a>
        );
      })}
    </div>
  );
}

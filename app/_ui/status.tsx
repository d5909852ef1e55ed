import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Option } from "./fields";

const TONES = {
  ink: { icon: "text-ink-2", word: "" },
  accent: { icon: "text-accent", word: "" },
  success: { icon: "text-success", word: "" },
  warning: { icon: "text-warning", word: "text-warning" },
  danger: { icon: "text-danger", word: "text-danger" },
};

export interface StatusLook {
  icon: LucideIcon;
  tone: keyof typeof TONES;
  label: string;
}

export const optionsOf = (looks: Record<string, StatusLook>): Option[] =>
  Object.entries(looks).map(([value, { label }]) => [value, label]);

/** Always an icon and a word, so that colour carries nothing alone. */
export function Status(look: StatusLook): ReactNode {
  return (
    <span className={`inline-flex items-center gap-1.5 align-top whitespace-nowrap ${TONES[look.tone].word}`}>
      <StatusIcon {...look} />
      {look.label}
    </span>
  );
}

/** For a layout that puts the word elsewhere. */
export function StatusIcon({ icon: Icon, tone }: StatusLook): ReactNode {
  return (
    <Icon
      className={`size-3.5 ${TONES[tone].icon} ${Icon === LoaderCircle ? "motion-safe:animate-spin" : ""}`}
    />
  );
}

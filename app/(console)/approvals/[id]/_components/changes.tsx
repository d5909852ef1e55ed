import { Diff, Minus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/app/_ui/card";
import { Exact, ExactValue } from "@/app/_ui/exact";
import { changesTo } from "@/lib/approvals/changes";
import type { Section } from "@/lib/model/actions";
import type { JsonObject } from "@/lib/platform/json";
import { plural } from "@/lib/platform/plural";

interface Props {
  sections: Section[];
  /** The values that take the place of each section's. */
  after: JsonObject[];
  against: string;
}

export function Changes({ sections, after, against }: Props): ReactNode {
  const changes = changesTo(sections, after);
  return (
    <Card
      icon={Diff}
      label="Changes"
      title={plural(changes.length, "change")}
      aside={`Compared with ${against}`}
    >
      {changes.map(({ label, before, after }, at) => (
        <div key={at} className="*:px-3 *:py-1.5">
          <p className="font-medium">
            <Exact text={label} />
          </p>
          <Line icon={<Minus />} word="Before" look="bg-danger-soft text-danger" value={before} />
          <Line icon={<Plus />} word="After" look="bg-success-soft text-success" value={after} />
        </div>
      ))}
    </Card>
  );
}

function Line({
  icon,
  word,
  look,
  value,
}: {
  icon: ReactNode;
  word: string;
  look: string;
  value: unknown;
}): ReactNode {
  return (
    <p className={`flex gap-2 ${look}`}>
      <span className="flex h-5.5 w-20 shrink-0 items-center gap-1.5 text-sm md:h-5">
        {icon} {word}
      </span>
      <span className="min-w-0 text-ink">
        <ExactValue value={value} />
      </span>
    </p>
  );
}

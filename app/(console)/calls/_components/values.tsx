import { type LucideIcon, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/app/_ui/card";
import { Exact } from "@/app/_ui/exact";
import { Link } from "@/app/_ui/link";
import { Notice } from "@/app/_ui/notice";
import { type Piece, previewOf } from "./pieces";

const count = (number: number): string => number.toLocaleString("en");

export function Pieces({ pieces, noteOn }: { pieces: Piece[] } & Pick<Props, "noteOn">): ReactNode {
  if (pieces.length === 0) return <p className="p-3 text-ink-3">None</p>;
  return (
    <ul className="divide-y px-3">
      {pieces.map(({ name, text, before, after }, at) => (
        <li key={at} className="flex gap-x-3 gap-y-0.5 py-2 max-md:flex-col">
          {name !== null && (
            <span className="shrink-0 text-ink-2 md:w-40">
              <Exact text={name} />
            </span>
          )}
          <span className="min-w-0 flex-1">
            {before > 0 && <Omitted>{count(before)} characters come before this</Omitted>}
            <span className="font-mono text-sm">
              <Exact text={text} />
            </span>
            {after > 0 && <Omitted>{count(after)} more characters follow</Omitted>}
            {name !== null && noteOn?.(name)}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Omitted({ children }: { children: ReactNode }): ReactNode {
  return <span className="block text-xs font-medium text-warning">{children}</span>;
}

interface Props {
  icon: LucideIcon;
  label: string;
  title?: ReactNode;
  value: unknown;
  /** Where all of it can be read. */
  wholeAt: string;
  /** What to say under the value with this name. */
  noteOn?: (name: string) => ReactNode;
  /** Stands below the values. */
  children?: ReactNode;
}

/** Something that a caller sent, exactly. If it is too long for that, the card says so before anything else. */
export function ValueCard({ value, wholeAt, noteOn, children, ...card }: Props): ReactNode {
  const { pieces, valuesLeftOut } = previewOf(value);
  return (
    <Card {...card}>
      {(valuesLeftOut > 0 || pieces.some(({ after }) => after > 0)) && (
        <div className="p-3">
          <Notice tone="warning" title="Only a part is shown here">
            It is too long for this page.{" "}
            {valuesLeftOut > 0 && `The last ${count(valuesLeftOut)} values are left out. `}
            <Link href={wholeAt} className="link underline">
              Read all of it
            </Link>
          </Notice>
        </div>
      )}
      <Pieces pieces={pieces} noteOn={noteOn} />
      {children}
    </Card>
  );
}

export function ArgumentsCard({
  tool,
  ...props
}: Omit<Props, "icon" | "title"> & { tool: string }): ReactNode {
  const title = (
    <span className="font-mono text-sm">
      <Exact text={tool} />
    </span>
  );
  return <ValueCard icon={Wrench} title={title} {...props} />;
}

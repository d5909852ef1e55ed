import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";

interface Props {
  id: string;
  unit: "Page" | "Section";
  number: number;
  count: number;
  /** Null stands for the last one, whichever that is by then. */
  hrefOf(number: number | null): string;
  children: ReactNode;
}

/** One stretch of something long. Each link lands at the end of its stretch from which the reading goes on. */
export function Paged({ id, unit, number, count, hrefOf, children }: Props): ReactNode {
  const [start, end] = [`${id}-start`, `${id}-end`];
  const link = (label: string, to: number, landing: string): ReactNode => (
    <ButtonLink
      href={`${hrefOf(to === count ? null : to)}#${landing}`}
      aria-label={`${label} ${unit.toLowerCase()}`}
    >
      {label}
    </ButtonLink>
  );
  const bar = (anchor: string, links: ReactNode): ReactNode =>
    count > 1 && (
      <div id={anchor} className="flex scroll-my-4 flex-wrap items-center gap-2 text-xs text-ink-3">
        <span className="me-auto">
          {unit} {number} of {count}
        </span>
        {links}
      </div>
    );
  return (
    <>
      {bar(
        start,
        number > 1 && (
          <>
            {link("First", 1, start)}
            {link("Earlier", number - 1, end)}
          </>
        ),
      )}
      {children}
      {bar(
        end,
        number < count && (
          <>
            {link("Later", number + 1, start)}
            {link("Newest", count, end)}
          </>
        ),
      )}
    </>
  );
}

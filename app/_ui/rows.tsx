import { Children, type ReactNode } from "react";
import { ButtonLink } from "./button";

/** A list of things that each have a name, a line about them and their own controls. */
export function Rows({
  label,
  empty,
  children,
}: {
  label: string;
  empty?: string;
  children: ReactNode;
}): ReactNode {
  if (Children.toArray(children).length === 0)
    return <p className="rounded-lg border border-dashed p-4 text-ink-2">{empty}</p>;
  return (
    <ul aria-label={label} className="divide-y rounded-lg border">
      {children}
    </ul>
  );
}

export function Row({
  title,
  detail,
  children,
}: {
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-2 px-3 py-2.5 md:px-4">
      <div className="min-w-48 flex-1 space-y-0.5 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">{title}</div>
        {detail && <div className="text-xs text-ink-2">{detail}</div>}
      </div>
      {children && <div className="flex max-w-full flex-wrap items-center gap-2">{children}</div>}
    </li>
  );
}

interface PagerProps {
  /** The parameter that holds this list's cursor. */
  name: string;
  params: Record<string, string | undefined>;
  next: string | null;
  /** False for a list far down its page. */
  scroll?: boolean;
}

export function Pager({ name, params, next, scroll }: PagerProps): ReactNode {
  const to = (cursor: string | null): string => {
    const filled = Object.entries({ ...params, [name]: cursor }).flatMap(([key, value]) =>
      value ? [[key, value]] : [],
    );
    return `?${new URLSearchParams(filled)}`;
  };
  return (
    (params[name] || next) && (
      <div className="flex justify-end gap-2">
        {params[name] && (
          <ButtonLink href={to(null)} scroll={scroll}>
            First page
          </ButtonLink>
        )}
        {next && (
          <ButtonLink href={to(next)} scroll={scroll}>
            Next page
          </ButtonLink>
        )}
      </div>
    )
  );
}

import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "./button";
import { Empty } from "./panes";

interface Props {
  /** The list without its filters. */
  href: string;
  /** Why a filter could not be read, if that is the cause. */
  problem?: string;
  /** Other ways out. */
  children?: ReactNode;
}

/** What a filtered list shows in the place of its rows. */
export function NoMatch({ href, problem, children }: Props): ReactNode {
  return (
    <Empty
      icon={SearchX}
      title={problem ? "Taskbay cannot read this filter" : "Nothing matches"}
      text={problem ?? "Change or remove a filter."}
    >
      {children}
      <ButtonLink href={href}>Clear filters</ButtonLink>
    </Empty>
  );
}

"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "./link";
import { TAB } from "./tab-class";

/** Links to sibling pages. The current one is the last whose address the page's own begins with. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }): ReactNode {
  const pathname = usePathname();
  const current = Object.keys(tabs).findLast((href) => pathname.startsWith(href));
  return (
    <nav aria-label={label} className="flex shrink-0 flex-wrap gap-x-4 border-b px-4 md:px-6">
      {Object.entries(tabs).map(([href, text]) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined} className={TAB}>
          {text}
        </Link>
      ))}
    </nav>
  );
}

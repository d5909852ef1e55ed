"use client";

import NextLink from "next/link";
import { type ComponentPropsWithoutRef, type ReactNode, useRef } from "react";
import { useGo } from "./going";

/** Does not prefetch, since every live refresh would prefetch again. */
export function Link(props: ComponentPropsWithoutRef<typeof NextLink>): ReactNode {
  const go = useGo();
  const anchor = useRef<HTMLAnchorElement>(null);
  return (
    <NextLink
      ref={anchor}
      prefetch={false}
      onNavigate={(event) => (event.preventDefault(), go(anchor.current?.href ?? "", props))}
      {...props}
    />
  );
}

/** A link by a name that someone chose, which may run right to left. */
export function NameLink({ href, name }: { href: string; name: string }): ReactNode {
  return (
    <Link href={href} className="link" dir="auto">
      {name}
    </Link>
  );
}

"use client";

import type { ReactNode } from "react";
import { useGo } from "./going";
import { Shortcuts } from "./shortcuts";

/** Shortcuts that lead to pages, in a form that a server component can give. */
export function GoKeys({ places }: { places: { key: string; label: string; href: string }[] }): ReactNode {
  const go = useGo();
  return (
    <Shortcuts shortcuts={places.map(({ key, label, href }) => ({ key, label, run: () => go(href) }))} />
  );
}

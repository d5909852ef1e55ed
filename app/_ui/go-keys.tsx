"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Shortcuts } from "./shortcuts";

/** Shortcuts that lead to pages, in a form that a server component can give. */
export function GoKeys({ places }: { places: { key: string; label: string; href: string }[] }): ReactNode {
  const router = useRouter();
  return (
    <Shortcuts
      shortcuts={places.map(({ key, label, href }) => ({ key, label, run: () => router.push(href) }))}
    />
  );
}

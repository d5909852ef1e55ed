"use client";

import type { ReactNode } from "react";
import { ShortcutsButton } from "@/app/_ui/shortcut-help";
import { Shortcuts } from "@/app/_ui/shortcuts";

function moveFocus(by: number): void {
  const links = [...document.querySelectorAll<HTMLElement>("a[data-row]")];
  links[links.findIndex((link) => link === document.activeElement) + by]?.focus();
}

export function RowKeys(): ReactNode {
  return (
    <>
      <Shortcuts
        shortcuts={[
          { key: "J", label: "Next", run: () => moveFocus(1) },
          { key: "K", label: "Previous", run: () => moveFocus(-1) },
          { key: "Enter", label: "Open" },
        ]}
      />
      <ShortcutsButton />
    </>
  );
}

import type { ReactNode } from "react";
import { GoKeys } from "@/app/_ui/go-keys";
import { PageHeader } from "@/app/_ui/panes";
import { ShortcutsButton } from "@/app/_ui/shortcut-help";

export interface Links {
  /** The task or the call that the request is about. */
  subject: { label: string; href: string };
  newer?: string;
  older?: string;
}

/** Of a request on its own page, with the keys that lead away from it. */
export function FrameHeader({ title, links }: { title: string; links: Links }): ReactNode {
  const places = [
    { key: "O", ...links.subject },
    { key: "J", label: "Next request", href: links.older ?? "" },
    { key: "K", label: "Previous request", href: links.newer ?? "" },
  ];
  return (
    <PageHeader title={title} parent={{ href: "/approvals", label: "Approvals" }} parentOnPhone>
      <GoKeys places={places.filter(({ href }) => href)} />
      <ShortcutsButton />
    </PageHeader>
  );
}

"use client";

import { type ReactNode, useEffect, useRef } from "react";

export interface Shortcut {
  /** Left out for a command that only the palette has. */
  key?: string;
  label: string;
  /** Left out for a key that is only listed. */
  run?: () => void;
}

interface Offer {
  shortcuts: Shortcut[];
  first: boolean;
  place: Element | null;
}

const offers = new Set<Offer>();

/** What can be done on the page at this moment, with each key once. A part that is hidden or inert offers nothing. */
export function currentShortcuts(): Shortcut[] {
  return [...offers]
    .filter(({ place }) => place?.parentElement?.getClientRects().length && !place.closest("[inert]"))
    .sort((one, other) => Number(other.first) - Number(one.first))
    .flatMap(({ shortcuts }) => shortcuts)
    .filter(({ key }, at, all) => !key || all.findIndex((other) => other.key === key) === at);
}

/** Offers shortcuts for as long as it is on the page. Where two have the same key, the one that is `first` wins. */
export function Shortcuts({
  shortcuts,
  first = false,
}: {
  shortcuts: Shortcut[];
  first?: boolean;
}): ReactNode {
  const place = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    const offer = { shortcuts, first, place: place.current };
    offers.add(offer);
    return () => void offers.delete(offer);
  });
  return <span ref={place} hidden />;
}

/** A key that puts the focus on the first control in what it wraps. Enter then does the rest. */
export function FocusKey({
  shortcut,
  children,
}: {
  shortcut: Omit<Shortcut, "run">;
  children: ReactNode;
}): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const run = (): void => focusFirst(box.current);
  return (
    <div ref={box}>
      <Shortcuts shortcuts={[{ ...shortcut, run }]} />
      {children}
    </div>
  );
}

export function focusFirst(box: Element | null): void {
  box?.querySelector<HTMLElement>(":is(input:not([type=hidden]), select, textarea, button):enabled")?.focus();
}

export function Key({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="rounded-sm border border-current/30 px-1 font-sans text-2xs max-md:hidden">
      {children}
    </kbd>
  );
}

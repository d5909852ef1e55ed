"use client";

import { useRouter } from "next/navigation";
import { createContext, type ReactNode, startTransition, use, useCallback, useOptimistic } from "react";

type Go = (href: string, options?: { replace?: boolean; scroll?: boolean }) => void;

const GoContext = createContext<Go>((href) => location.assign(href));
const DestinationContext = createContext<URL | null>(null);

/** The way to another page. Unlike the router's, it lets the page that is leaving know. */
export const useGo = (): Go => use(GoContext);

/** The page that is loading. What it will replace must take no more decisions: the reader has turned from it. */
export const useDestination = (): URL | null => use(DestinationContext);

export function NavigationProvider({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const [destination, setDestination] = useOptimistic<URL | null>(null);
  const go = useCallback<Go>(
    (href, { replace, scroll } = {}) =>
      startTransition(() => {
        setDestination(new URL(href, location.href));
        router[replace ? "replace" : "push"](href, { scroll });
      }),
    [router, setDestination],
  );
  return (
    <GoContext value={go}>
      <DestinationContext value={destination}>{children}</DestinationContext>
      {destination && (
        <span aria-hidden className="fixed inset-x-0 top-0 z-50 h-0.5 animate-pulse bg-accent" />
      )}
    </GoContext>
  );
}

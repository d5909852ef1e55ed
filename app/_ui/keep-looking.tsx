"use client";

import { useRouter } from "next/navigation";
import { useEffect } from "react";

/** Asks again by the clock, for a page whose changes no freshness stream announces. */
export function RefreshPeriodically({ everyMs = 5000 }: { everyMs?: number }): null {
  const router = useRouter();
  useEffect(() => {
    const timer = setInterval(() => document.hidden || router.refresh(), everyMs);
    return () => clearInterval(timer);
  }, [router, everyMs]);
  return null;
}

"use client";

import type { ReactNode } from "react";
import { presentSubscription } from "../settings/notifications/_components/subscription";

/** Around the form that signs out, so that the next person at this browser is not shown this one's notifications. */
export function EndPushOnSubmit({ children }: { children: ReactNode }): ReactNode {
  return (
    <div onSubmit={() => presentSubscription().then((subscription) => subscription?.unsubscribe())}>
      {children}
    </div>
  );
}

import type { ReactNode } from "react";
import { ActionForm } from "@/app/_ui/action-form";
import { Button } from "@/app/_ui/button";
import type { Person } from "@/lib/access";
import { signOutAction } from "../actions";

export function Card({
  title,
  person,
  next = "",
  children,
}: {
  title: string;
  person?: Person;
  /** Where someone who signs out here goes after their next sign-in. */
  next?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="w-full max-w-sm space-y-4 rounded-xl border bg-surface p-6 wrap-anywhere">
      <title>{`${title} · Taskbay`}</title>
      <h1 className="text-lg font-semibold">{title}</h1>
      {children}
      {person && (
        <ActionForm
          action={signOutAction}
          fields={{ next }}
          className="flex flex-wrap items-center justify-between gap-2 border-t pt-4"
        >
          <p className="min-w-0 flex-1 text-ink-2">
            Signed in as <bdi>{person.name}</bdi>
          </p>
          <Button look="quiet">Sign out</Button>
        </ActionForm>
      )}
    </div>
  );
}

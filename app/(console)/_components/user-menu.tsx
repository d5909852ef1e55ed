import { ChevronsUpDown, LogOut, Menu, User } from "lucide-react";
import type { ReactNode } from "react";
import { ActionButton } from "@/app/_ui/action-form";
import { ThemeSwitch } from "@/app/_ui/theme-switch";
import type { Me } from "@/lib/access";
import { runtime } from "@/lib/platform/runtime";
import { signOutAction } from "../../(entry)/actions";
import { EndPushOnSubmit } from "./end-push-on-submit";
import { OtherOrganizations } from "./other-organizations";
import { ROLE_WORDS } from "./roles";

export function UserMenu({ me, children }: { me: Me; children: ReactNode }): ReactNode {
  return (
    <div className="shrink-0 md:border-t">
      <button
        popoverTarget="user-menu"
        className="flex h-touch w-full min-w-touch items-center justify-center gap-2 rounded-md px-1 text-start font-medium hover:bg-fill md:my-1 md:h-10"
      >
        <span className="grid size-6 shrink-0 place-items-center rounded-full bg-fill text-ink-2">
          <User className="size-3.5 max-md:hidden" />
          <Menu className="size-3.5 md:hidden" />
        </span>
        <bdi className="flex-1 truncate max-md:sr-only">{me.name}</bdi>
        <ChevronsUpDown className="text-ink-3 max-md:hidden" />
      </button>
      <div
        id="user-menu"
        popover="auto"
        role="dialog"
        aria-label="Account"
        className="inset-auto end-2 top-12 max-h-[85dvh] w-64 space-y-2 rounded-lg border bg-surface p-3 text-ink shadow-xl md:start-2 md:end-auto md:top-auto md:bottom-13"
      >
        <div className="flex items-start justify-between gap-2">
          <div className="min-w-0 wrap-anywhere">
            <p className="font-semibold" dir="auto">
              {me.name}
            </p>
            <p className="text-xs text-ink-2">
              {ROLE_WORDS[me.role].label} in <bdi>{me.organization.name}</bdi>
            </p>
          </div>
          <ThemeSwitch />
        </div>
        {children}
        <OtherOrganizations verb="Switch to" />
        {runtime().config.oidc && (
          <EndPushOnSubmit>
            <ActionButton action={signOutAction} className="grid">
              <LogOut />
              Sign out
            </ActionButton>
          </EndPushOnSubmit>
        )}
      </div>
    </div>
  );
}

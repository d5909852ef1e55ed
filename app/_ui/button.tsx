import { Download, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "./link";

const LOOKS = {
  primary: "border-transparent bg-accent text-on-accent hover:bg-accent-hover",
  secondary: "border-line-strong bg-surface text-ink hover:bg-fill",
  quiet: "border-transparent text-ink-2 hover:bg-fill",
};

export type Look = keyof typeof LOOKS;

export function buttonClass(look: Look = "secondary"): string {
  return `inline-flex h-touch min-w-touch shrink-0 items-center justify-center gap-2 rounded-xl border px-3 font-medium whitespace-nowrap disabled:opacity-60 md:h-control md:min-w-control md:rounded-md md:px-2.5 md:text-sm ${LOOKS[look]}`;
}

export function Button({ look, ...props }: ComponentProps<"button"> & { look?: Look }): ReactNode {
  return <button {...props} className={buttonClass(look)} />;
}

export function ButtonLink({ look, ...props }: ComponentProps<typeof Link> & { look?: Look }): ReactNode {
  return <Link {...props} className={buttonClass(look)} />;
}

export function DownloadLink({ look, children, ...props }: ComponentProps<"a"> & { look?: Look }): ReactNode {
  return (
    <a download {...props} className={buttonClass(look)}>
      <Download />
      {children}
    </a>
  );
}

/** For a row of buttons. On a phone the word goes under the icon, so that six fit. */
export function IconLabel({ icon: Icon, label }: { icon: LucideIcon; label: string }): ReactNode {
  return (
    <span className="flex items-center max-md:-mx-1.5 max-md:flex-col max-md:text-2xs md:-mx-0.5 md:gap-1.5">
      <Icon />
      {label}
    </span>
  );
}

/** A label that a phone's header has room for only as an icon. */
export function WideLabel({ children }: { children: ReactNode }): ReactNode {
  return <span className="max-md:sr-only">{children}</span>;
}

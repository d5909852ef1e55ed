import { AudioLines, CircleSlash, Film, ImageIcon } from "lucide-react";
import { createElement, type ReactNode, use } from "react";
import { ExternalLink } from "@/app/_ui/external-link";
import { Markdown } from "@/app/_ui/markdown";
import { hasMarkup } from "@/app/_ui/markdown-as-sent";
import { PlainText } from "@/app/_ui/plain-text";
import type { NodeOf } from "@/lib/model/a2ui/nodes";
import { SurfaceControls } from "./controls";
import { iconNamed } from "./icons";

const TEXT_LOOKS = {
  h1: "text-xl font-semibold",
  h2: "text-lg font-semibold",
  h3: "text-md font-semibold",
  h4: "font-semibold",
  h5: "font-medium",
  caption: "text-xs text-ink-2",
  body: "",
};
const MEDIA_ICONS = { Image: ImageIcon, Video: Film, Audio: AudioLines };

const MAX_MARKDOWN_LENGTH = 5000;

export function TextView({ node: { text, variant } }: { node: NodeOf<"text"> }): ReactNode {
  const { asSource } = use(SurfaceControls);
  const isHeading = variant !== "body" && variant !== "caption";
  const words = isHeading && !asSource ? text.replace(/^#{1,6} /, "") : text;
  const View = !asSource && words.length <= MAX_MARKDOWN_LENGTH && hasMarkup(words) ? Markdown : PlainText;
  // The surface's own title is of the third level.
  const heading = isHeading &&
    words && { role: "heading", "aria-level": Math.min(Number(variant[1]) + 3, 6) };
  return (
    <div {...heading} className={TEXT_LOOKS[variant]}>
      <View text={words} />
    </div>
  );
}

/** Loading it would tell its host who read the task, and when. */
export function Media({ node: { medium, url, description, spoken } }: { node: NodeOf<"media"> }): ReactNode {
  const Icon = MEDIA_ICONS[medium];
  const label = `${medium}: ${description || spoken.label || "untitled"}`;
  return (
    <p className="flex w-fit gap-2 rounded-md border bg-subtle px-2.5 py-1.5">
      <Icon className="mt-0.5 text-ink-2" />
      <span>
        {/^https?:/i.test(url) ? <ExternalLink href={url}>{label}</ExternalLink> : `${label} (not shown)`}
      </span>
    </p>
  );
}

export function IconView({ node: { name, svgPath, spoken } }: { node: NodeOf<"icon"> }): ReactNode {
  const about = { role: "img", "aria-label": spoken.label || name || "Icon" };
  if (svgPath) {
    return (
      <svg {...about} viewBox="0 0 24 24" className="size-5 shrink-0 fill-current">
        <path d={svgPath} />
      </svg>
    );
  }
  const icon = iconNamed(name);
  if (icon) return createElement(icon, { ...about, className: "size-5" });
  return name && <span className="rounded-sm border border-dashed px-1 text-xs">Icon: {name}</span>;
}

export function Placeholder({ reason }: { reason: string }): ReactNode {
  return (
    <p className="flex gap-2 rounded-md border border-dashed border-line-strong px-2.5 py-1.5 text-ink-2">
      <CircleSlash className="mt-0.5" />
      <span>Not shown: {reason}</span>
    </p>
  );
}

import { type ReactNode, use, useId } from "react";
import { buttonClass } from "@/app/_ui/button";
import type { Node, NodeOf } from "@/lib/model/a2ui/nodes";
import { CheckMessages } from "./check-messages";
import { SurfaceControls } from "./controls";
import { IconView } from "./display";

const LOOKS = { default: "secondary", primary: "primary", borderless: "quiet" } as const;

/** An agent's caption can be of any length, so unlike our own it wraps. */
export function buttonLook(variant: NodeOf<"button">["variant"]): string {
  return `${buttonClass(LOOKS[variant])} h-auto! min-h-touch max-w-full py-1 whitespace-normal! md:min-h-control`;
}

export function ButtonView({ node }: { node: NodeOf<"button"> }): ReactNode {
  const { child, variant, does, failed, spoken } = node;
  const { send, canSend } = use(SurfaceControls);
  const messages = useId();
  const common = {
    "aria-label": spoken.label || wordsIn(child) || "Button",
    "aria-describedby": messages,
    className: buttonLook(variant),
  };
  return (
    <div>
      {"url" in does && failed.length === 0 ? (
        <a {...common} href={does.url} target="_blank" rel="noopener noreferrer nofollow">
          <Caption node={child} />
        </a>
      ) : (
        <button
          {...common}
          type="button"
          disabled={failed.length > 0 || !canSend}
          onClick={({ currentTarget, detail }) => {
            // The second half of a double click could land after the agent has answered the first.
            if ("url" in does || detail > 1) return;
            // A dialog would cover the outcome.
            currentTarget.closest("dialog")?.close();
            send(does);
          }}
        >
          <Caption node={child} />
        </button>
      )}
      {"url" in does && <span className="text-ink-3"> ({new URL(does.url).host})</span>}
      <CheckMessages id={messages} node={node} failed={failed} quiet />
    </div>
  );
}

/** Nothing in a button can be a control or a link, so only the words and icons of its content are drawn. */
export function Caption({ node }: { node: Node }): ReactNode {
  return leavesOf(node).map((leaf, at) =>
    leaf.type === "icon" ? <IconView key={at} node={leaf} /> : <bdi key={at}>{wordsOf(leaf)}</bdi>,
  );
}

export function wordsIn(node: Node): string {
  if (node.spoken.label) return node.spoken.label;
  const leaves = leavesOf(node);
  const worded = leaves.filter(({ type }) => type !== "icon");
  return (worded.length > 0 ? worded : leaves).map(wordsOf).join(" ").trim();
}

function leavesOf(node: Node): Node[] {
  if (node.type === "stack") return node.children.flatMap(leavesOf);
  if (node.type === "card" || node.type === "button") return leavesOf(node.child);
  return node.type === "divider" ? [] : [node];
}

function wordsOf(leaf: Node): string {
  switch (leaf.type) {
    case "text":
      return leaf.text;
    case "icon":
      return leaf.spoken.label || leaf.name;
    case "media":
      return leaf.description || leaf.medium;
    case "placeholder":
      return `Not shown: ${leaf.reason}`;
    default:
      return "Not shown: a control inside a button.";
  }
}

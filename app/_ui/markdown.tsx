"use client";

import { memo, type ReactNode, useDeferredValue } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { ExternalLink } from "./external-link";
import { keepAsSent } from "./markdown-as-sent";
import { isTooCostly } from "./markdown-cost";
import { PlainText } from "./plain-text";
import { useHydrated } from "./use-hydrated";

/** Parsing is slow, and on some text quadratic. Longer text is left to the browser, and then left plain. */
const MAX_LENGTH = { server: 3000, browser: 50_000 };

const plugins: Options["remarkPlugins"] = [[remarkGfm, { singleTilde: false }], keepAsSent];

const components: Components = {
  a: ({ href, children }) => <ExternalLink href={href}>{children}</ExternalLink>,
  // Loading an image would tell its host who read the task, and when.
  img: ({ src, alt }) => (
    <ExternalLink
      href={typeof src === "string" ? src : undefined}
    >{`Image: ${alt || "untitled"}`}</ExternalLink>
  ),
  table: ({ children }) => (
    <div className="overflow-x-auto" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** Untrusted Markdown. HTML in it shows as text, and nothing that it names is loaded. */
export function Markdown({ text }: { text: string }): ReactNode {
  const limit = MAX_LENGTH[useHydrated() ? "browser" : "server"];
  // Deferred, so that typing stays quick while a long text streams in.
  const shown = useDeferredValue(text);
  return shown.length > limit || isTooCostly(shown) ? <PlainText text={shown} /> : <Parsed text={shown} />;
}

const Parsed = memo(function Parsed({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown" dir="auto">
      <ReactMarkdown remarkPlugins={plugins} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});

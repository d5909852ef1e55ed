import type { ReactNode } from "react";

export function PlainText({ text }: { text: string }): ReactNode {
  return (
    <p dir="auto" className="wrap-anywhere whitespace-pre-wrap">
      {text}
    </p>
  );
}

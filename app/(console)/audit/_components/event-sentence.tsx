import type { ReactNode } from "react";
import type { AuditEventView } from "@/lib/audit";

export function EventSentence({ fact: { actor, summary } }: { fact: AuditEventView }): ReactNode {
  return (
    <p className="min-w-0 wrap-anywhere text-ink-2">
      <bdi className="font-medium text-ink">{actor.name}</bdi> <bdi dir="ltr">{summary}</bdi>
      {actor.tokenId && (
        <span className="text-ink-3">
          , through{" "}
          {actor.tokenName ? (
            <>
              the token <bdi>{actor.tokenName}</bdi>
            </>
          ) : (
            "a token"
          )}
        </span>
      )}
    </p>
  );
}

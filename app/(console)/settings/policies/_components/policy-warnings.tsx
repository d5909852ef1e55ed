import type { ReactNode } from "react";
import { Notice } from "@/app/_ui/notice";
import { WithCode } from "@/app/_ui/with-code";
import type { PolicyWarning } from "@/lib/approvals";

export function PolicyWarnings({ warnings }: { warnings: PolicyWarning[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning" title="This policy may not do what you meant">
      {warnings.map(({ message, replacement }, at) => (
        <p key={at}>
          <WithCode text={replacement ? `${message} You probably want \`${replacement}\`.` : message} />
        </p>
      ))}
    </Notice>
  );
}

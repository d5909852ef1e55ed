import type { ReactNode } from "react";
import { EscalationEditor } from "../_components/escalation-editor";

export default function NewEscalationPage(): ReactNode {
  return <EscalationEditor />;
}

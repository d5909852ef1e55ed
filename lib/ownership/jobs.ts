import type { Handler } from "@/lib/platform/outbox";
import { FALL_DUE, fallDue } from "./due";

export { escalationLoop } from "./escalation/escalate";

export const ownershipHandlers: Record<string, Handler> = { [FALL_DUE]: fallDue };

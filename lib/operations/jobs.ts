import type { Handler } from "@/lib/platform/outbox";
import type { Loop } from "@/lib/platform/worker";

export const operationsHandlers: Record<string, Handler> = {};
export const operationsLoops: Loop[] = [];

import type { Handler } from "@/lib/platform/outbox";
import type { Loop } from "@/lib/platform/worker";
import { collectionLoop } from "./collection/job";
import { retentionLoop } from "./retention/apply";

export const operationsHandlers: Record<string, Handler> = {};
export const operationsLoops: Loop[] = [retentionLoop, collectionLoop];

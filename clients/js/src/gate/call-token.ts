import { randomUUID } from "node:crypto";
import { TaskbayError } from "../errors.js";
import type { Taskbay } from "../taskbay.js";

/**
 * Throws unless Taskbay answers and the token can make calls, without making one. Other tokens can list calls too, and
 * an agent that read one of those might approve its own requests. Only a call token gets as far as "not found" here.
 */
export async function requireCallToken(taskbay: Taskbay): Promise<void> {
  const options = { outageSeconds: 2 };
  await taskbay.check(options);
  await taskbay.withdraw(randomUUID(), options).catch((error: unknown) => {
    if (!(error instanceof TaskbayError && error.code === "not_found")) throw error;
  });
}

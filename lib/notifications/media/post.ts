import { egress, type Outbound } from "@/lib/platform/egress";
import { Undelivered } from "./letter";

export class Refused extends Undelivered {
  constructor(
    readonly status: number,
    retryAfterMs: number,
  ) {
    super(`It answered with HTTP ${status}.`, status === 410, retryAfterMs);
  }
}

/** The answer's body is never read: a member chose the address, and must learn nothing of what is behind it. */
export async function postTo(request: Omit<Outbound, "method">): Promise<void> {
  const { status, retryAfterMs, body } = await egress({ ...request, method: "POST", freshConnection: true });
  body.on("error", () => {}).destroy();
  if (status < 200 || status > 299) throw new Refused(status, retryAfterMs);
}

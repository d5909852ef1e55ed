import { egress, NotSent, type Outbound } from "@/lib/platform/egress";
import { messageOf } from "@/lib/platform/errors";
import { SEND_TIMEOUT_MS, UnconfirmedDelivery, DeliveryError } from "./outgoing";

/** A proxy's words for having passed the request on and got no proper answer. The last is Cloudflare's. */
const GATEWAY_FAILURES = [502, 504, 524];

export class Refused extends DeliveryError {
  constructor(
    readonly status: number,
    retryAfterMs: number,
  ) {
    super(`It answered with HTTP ${status}.`, status === 410, retryAfterMs);
  }
}

/** The answer's body is never read: a member chose the address, and must learn nothing of what is behind it. */
export async function postTo(request: Omit<Outbound, "method">): Promise<void> {
  const { status, retryAfterMs, body } = await egress({
    ...request,
    method: "POST",
    freshConnection: true,
  }).catch((error: unknown) => {
    if (error instanceof NotSent) throw error;
    throw new UnconfirmedDelivery(
      request.signal.aborted ? `No answer came within ${SEND_TIMEOUT_MS / 1000} s.` : messageOf(error),
    );
  });
  body.on("error", () => {}).destroy();
  if (GATEWAY_FAILURES.includes(status))
    throw new UnconfirmedDelivery(`A gateway answered with HTTP ${status}.`);
  if (status < 200 || status > 299) throw new Refused(status, retryAfterMs);
}

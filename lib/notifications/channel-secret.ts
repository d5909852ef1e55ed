import { type Binding, seal, type Sealed, unseal } from "@/lib/platform/vault";
import type { Channel } from "./entities";

interface ChannelSecret {
  url: string;
  /** What a webhook is signed with. */
  secret: string;
}

const binding = (id: string): Binding => ({ purpose: "notification_channel", id });

export function sealChannel(id: string, secret: ChannelSecret): Promise<Sealed> {
  return seal(secret, binding(id));
}

export function openChannel({ id, ciphertext }: Channel): Promise<ChannelSecret> {
  return unseal(ciphertext, binding(id));
}

import { type SecretBinding, encryptSecret, type EncryptedSecret, decryptSecret } from "@/lib/platform/vault";
import type { Channel } from "./entities";

interface ChannelSecret {
  url: string;
  /** What a webhook is signed with. */
  secret: string;
}

const binding = (id: string): SecretBinding => ({ purpose: "notification_channel", id });

export function sealChannel(id: string, secret: ChannelSecret): Promise<EncryptedSecret> {
  return encryptSecret(secret, binding(id));
}

export function decryptChannel({ id, ciphertext }: Channel): Promise<ChannelSecret> {
  return decryptSecret(ciphertext, binding(id));
}

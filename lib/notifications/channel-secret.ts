import { type SecretBinding, encryptSecret, type EncryptedSecret, decryptSecret } from "@/lib/platform/vault";
import type { Channel } from "./entities";

interface ChannelSecret {
  url: string;
  /** What a webhook is signed with. */
  secret: string;
}

const binding = (id: string): SecretBinding => ({ purpose: "notification_channel", id });

/** The columns that hold a channel's address. */
export async function sealChannel(
  id: string,
  secret: ChannelSecret,
): Promise<EncryptedSecret & { origin: string }> {
  return { origin: new URL(secret.url).origin, ...(await encryptSecret(secret, binding(id))) };
}

export function decryptChannel({ id, ciphertext }: Channel): Promise<ChannelSecret> {
  return decryptSecret(ciphertext, binding(id));
}

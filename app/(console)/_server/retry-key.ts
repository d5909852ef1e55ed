import "server-only";
import { digestOf } from "@/lib/platform/ids";

/** An idempotency key that a double tap or a retry repeats, and that a corrected form does not. */
export function retryKey(nonce: string | undefined, content: unknown): string | undefined {
  return nonce && digestOf([nonce, content]);
}

/** The same for a form of texts, under the nonce that `useAction` gives it. */
export function retryKeyOf(form: FormData): string | undefined {
  const content = [...form].filter(([name]) => !name.startsWith("$"));
  return retryKey(form.get("$nonce")?.toString(), content);
}

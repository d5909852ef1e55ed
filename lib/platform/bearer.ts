import { timingSafeEqual } from "node:crypto";
import { sha256 } from "./ids";

/** What an Authorization header presents as a bearer token. Empty for any other scheme. */
export function bearerIn(authorization: string | null): string {
  return /^bearer\s+(\S.*)$/i.exec(authorization?.trim() ?? "")?.[1] ?? "";
}

/** Takes the same time however much of the secret is right. */
export function matchesSecret(given: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)));
}

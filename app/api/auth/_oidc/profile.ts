import { decodeJwt } from "jose";
import type { SignInProfile } from "@/lib/access";

type Claims = Record<string, unknown>;

const text = (claim: unknown): string | null => (typeof claim === "string" && claim.trim()) || null;

/** Some providers write a boolean as text, and some never say whether an address is verified. */
const isUnverified = ({ email_verified: verified }: Claims): boolean =>
  String(verified ?? true)
    .trim()
    .toLowerCase() !== "true";

/** Who signed in. The ID token says who they are; their name and address can be in it or in userinfo. */
export function profileFrom(userinfo: Claims, idToken: string): SignInProfile {
  const token = decodeJwt(idToken);
  const { iss: issuer, sub: subject } = token;
  if (!issuer || !subject) throw new Error("The ID token names no issuer or no subject.");
  const claim = (name: string): string | null => text(userinfo[name]) ?? text(token[name]);
  return {
    issuer,
    subject,
    name: claim("name") ?? claim("preferred_username"),
    email: [userinfo, token].some(isUnverified) ? null : claim("email"),
  };
}

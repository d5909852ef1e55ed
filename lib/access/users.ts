import { lockKey, type Tx } from "@/lib/platform/db";
import { newId } from "@/lib/platform/ids";
import { ExternalIdentity, User } from "./entities";

/** The one way to find a person. Both parts are compared exactly. */
export interface Identity {
  issuer: string;
  subject: string;
}

/** Nobody can sign in under it, because an OIDC issuer is a web address. The subject is the membership's ID. */
export const SERVICE_ACCOUNT_ISSUER = "taskbay:service-account";

/** The ID of the user with this identity, who gets `name` if they are new. */
export async function findOrCreateUser(tx: Tx, { issuer, subject }: Identity, name: string): Promise<string> {
  await lockKey(tx, "identity", issuer, subject);
  const known = await tx.em.findOne(ExternalIdentity, { issuer, subject });
  if (known) return known.userId;
  const userId = newId();
  await tx.em.insert(User, { id: userId, displayName: name });
  await tx.em.insert(ExternalIdentity, { id: newId(), userId, issuer, subject });
  return userId;
}

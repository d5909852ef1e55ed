import { ECDH } from "node:crypto";
import { findById, requireScope } from "@/lib/access";
import type { MemberActor } from "@/lib/platform/actor";
import { db, lockKey, only, type Sql, sql, transaction } from "@/lib/platform/db";
import { iso, newestFirst } from "@/lib/platform/db/pages";
import { TaskbayError } from "@/lib/platform/errors";
import { newId, sha256 } from "@/lib/platform/ids";
import { LIMITS } from "@/lib/platform/limits";
import type { Page, PageQuery } from "@/lib/platform/paging";
import { type SecretBinding, encryptSecret, decryptSecret } from "@/lib/platform/vault";
import { PushDevice } from "./entities";
import { refuseToken } from "./preferences";
import type { DeviceView, NewDevice, PushSubscription } from "./schemas";

const binding = (membershipId: string): SecretBinding => ({ purpose: "push_device", membershipId });

export function openDevice(device: { membershipId: string; ciphertext: string }): Promise<PushSubscription> {
  return decryptSecret(device.ciphertext, binding(device.membershipId));
}

function selectDevices({ membershipId }: MemberActor, which: Sql = sql`true`): Sql<DeviceView> {
  return sql`
    select id, name, endpoint_digest, ${iso("created_at")} as created_at from push_devices
    where membership_id = ${membershipId} and ${which}`;
}

export function listDevices(actor: MemberActor, page: PageQuery): Promise<Page<DeviceView>> {
  return newestFirst(selectDevices(actor), page);
}

export function getDevice(actor: MemberActor, id: string): Promise<DeviceView> {
  return findById(db(), "device", id, selectDevices(actor, sql`id = ${id}`));
}

/** The same endpoint again replaces what was known of it, and ends what it got for anyone who used that browser before. */
export async function addDevice(actor: MemberActor, { name, subscription }: NewDevice): Promise<DeviceView> {
  const { organizationId, membershipId } = actor;
  refuseToken(actor);
  requireCurvePoint(subscription.keys.p256dh);
  const endpointDigest = sha256(subscription.endpoint);
  const sealed = await encryptSecret(subscription, binding(membershipId));
  return transaction(async (tx) => {
    await lockKey(tx, "devices", membershipId);
    await tx.query(sql`
      delete from push_devices d using memberships m
      where d.endpoint_digest = ${endpointDigest} and m.id = d.membership_id and m.user_id <> ${actor.userId}`);
    const known = await tx.em.findOne(PushDevice, { membershipId, endpointDigest });
    if (!known && (await tx.em.count(PushDevice, { membershipId })) >= LIMITS.devicesPerMember)
      throw new TaskbayError(
        "limit_reached",
        `You can have ${LIMITS.devicesPerMember} devices. Remove one first.`,
      );
    const id = known?.id ?? newId();
    await tx.em.upsert(PushDevice, { id, organizationId, membershipId, name, endpointDigest, ...sealed });
    return only(await tx.query(selectDevices(actor, sql`id = ${id}`)));
  });
}

function requireCurvePoint(key: string): void {
  try {
    ECDH.convertKey(key, "prime256v1", "base64url");
  } catch (cause) {
    throw new TaskbayError("invalid_request", "subscription.keys.p256dh: must be a P-256 public key", {
      cause,
    });
  }
}

export async function removeDevice(actor: MemberActor, id: string): Promise<void> {
  requireScope(actor, "operate");
  await db().em.nativeDelete(PushDevice, (await getDevice(actor, id)).id);
}

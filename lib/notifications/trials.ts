import { requireScope, throttle } from "@/lib/access";
import type { MemberActor } from "@/lib/platform/actor";
import { within } from "@/lib/platform/deadline";
import { TaskbayError } from "@/lib/platform/errors";
import { newId } from "@/lib/platform/ids";
import { getChannel } from "./channels";
import { type Destination, openDestination } from "./destinations";
import { getDevice } from "./devices";
import { asUndelivered, consoleUrl, type Letter, SEND_TIMEOUT_MS, Undelivered } from "./media/letter";
import { getPreferences } from "./preferences";
import type { TrialResult } from "./schemas";

/** The test buttons. Each sends at once, the way a notification would go, and says what happened. */

const TRIALS_PER_MINUTE = 20;

export async function tryChannel(actor: MemberActor, id: string): Promise<TrialResult> {
  return sendTrial(actor, { medium: (await getChannel(actor, id)).format, id });
}

export async function tryDevice(actor: MemberActor, id: string): Promise<TrialResult> {
  requireScope(actor, "operate");
  return sendTrial(actor, { medium: "push", id: (await getDevice(actor, id)).id });
}

export async function tryMail(actor: MemberActor): Promise<TrialResult> {
  requireScope(actor, "operate");
  const { mailConfigured, address } = await getPreferences(actor);
  if (!mailConfigured)
    throw new TaskbayError("mail_off", "This server sends no mail. It needs A2A_SMTP_URL.");
  if (!address) throw new TaskbayError("mail_off", "Save an e-mail address first.");
  return sendTrial(actor, { medium: "email", id: actor.membershipId });
}

async function sendTrial(actor: MemberActor, destination: Destination): Promise<TrialResult> {
  await throttle(`trials:${actor.userId}`, TRIALS_PER_MINUTE);
  const letter: Letter = {
    id: newId(),
    kind: "test",
    title: "A test from Taskbay",
    body: "Notifications will arrive here.",
    link: consoleUrl("/notifications"),
    about: null,
    taskId: null,
    approvalId: null,
    agentId: null,
    createdAt: new Date().toISOString(),
  };
  try {
    const opened = await openDestination(destination);
    if (!opened) throw new Undelivered("It has just been removed.");
    await within(SEND_TIMEOUT_MS, undefined, (limit) =>
      opened.send({ id: letter.id, letters: [letter] }, limit),
    );
    return { delivered: true, error: null };
  } catch (error) {
    return { delivered: false, error: asUndelivered(error).message };
  }
}

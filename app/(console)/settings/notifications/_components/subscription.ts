/** The browser's side of Web Push. */

export const canPush = (): boolean => "serviceWorker" in navigator && "PushManager" in window;

export async function presentSubscription(): Promise<PushSubscription | null> {
  const registration = canPush() && (await navigator.serviceWorker.getRegistration());
  return registration ? registration.pushManager.getSubscription() : null;
}

/** Call it straight from a tap: Safari asks for permission at no other time. */
export async function subscribe(): Promise<PushSubscriptionJSON> {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("This browser blocks Taskbay's notifications. Allow them in its settings for this site.");
  const { publicKey, detail } = await (await fetch("/api/v1/me/devices/key")).json();
  if (!publicKey) throw new Error(detail);
  await navigator.serviceWorker.register("/sw.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  const options = { userVisibleOnly: true, applicationServerKey: publicKey };
  // One that was made under another key stands in the way. Any other may serve another organization too.
  const subscription = await pushManager.subscribe(options).catch(async (error: unknown) => {
    if (!(error instanceof DOMException) || error.name !== "InvalidStateError") throw error;
    await (await pushManager.getSubscription())?.unsubscribe();
    return pushManager.subscribe(options);
  });
  return subscription.toJSON();
}

export async function digestOf({ endpoint }: PushSubscription): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(endpoint));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

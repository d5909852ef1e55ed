import escape from "escape-html";
import { createTransport, type Transporter } from "nodemailer";
import { consoleUrl } from "@/lib/platform/console-url";
import { messageOf } from "@/lib/platform/errors";
import { isObject } from "@/lib/platform/json";
import { runtime } from "@/lib/platform/runtime";
import { isLoopbackHost } from "@/lib/platform/web-address";
import {
  type Bundle,
  detailOf,
  headlineOf,
  type Send,
  SEND_TIMEOUT_MS,
  UnconfirmedDelivery,
  DeliveryError,
} from "./outgoing";

const SHOWN = 50;
/** Nodemailer cannot be interrupted, so it gives up by itself when the server is silent. */
const TIMEOUTS_MS = {
  dnsTimeout: 15_000,
  connectionTimeout: 15_000,
  greetingTimeout: 15_000,
  // Servers scan a mail before they acknowledge it.
  socketTimeout: SEND_TIMEOUT_MS,
};

function contentOf(bundle: Bundle): { subject: string; text: string; html: string } {
  const hidden = bundle.notifications.length - SHOWN;
  const entries = [
    ...bundle.notifications
      .slice(0, SHOWN)
      .map((notification) => ({ ...notification, detail: detailOf(notification) })),
    ...(hidden > 0 ? [{ title: `And ${hidden} more`, detail: "", link: consoleUrl("/notifications") }] : []),
    { title: "Choose what Taskbay sends you", detail: "", link: consoleUrl("/settings/notifications") },
  ];
  return {
    subject: `[Taskbay] ${headlineOf(bundle)}`,
    text: entries
      .map(({ title, detail, link }) => [title, detail, link].filter(Boolean).join("\n"))
      .join("\n\n"),
    html: entries
      .map(
        ({ title, detail, link }) =>
          `<p><a href="${escape(link)}">${escape(title)}</a><br>${escape(detail)}</p>`,
      )
      .join("\n"),
  };
}

/** The server is the operator's own setting, like the database, so it does not pass the egress guard. */
export function mailServer(address: string): Transporter {
  const url = new URL(address);
  // A password never crosses a network in the clear.
  if (url.password && !isLoopbackHost(url.hostname)) url.searchParams.set("requireTLS", "true");
  for (const [name, ms] of Object.entries(TIMEOUTS_MS))
    if (!url.searchParams.has(name)) url.searchParams.set(name, String(ms));
  return createTransport(url.href);
}

export function sendMail(address: string): Send {
  return async (bundle) => {
    const { smtp } = runtime().config;
    if (!smtp) throw new DeliveryError("The worker has no A2A_SMTP_URL.", true);
    let handedOver = false;
    const server = mailServer(smtp.url).use("stream", ({ message }, next) => {
      // Nodemailer reads the mail only once the server has asked for it.
      message.processFunc((content) => content.once("end", () => (handedOver = true)));
      next();
    });
    const sending = server.sendMail({
      from: smtp.from,
      to: { name: "", address },
      messageId: `<${bundle.id}@${new URL(consoleUrl("/")).hostname}>`,
      headers: { "Auto-Submitted": "auto-generated" },
      ...contentOf(bundle),
    });
    await sending.catch((error: unknown) => {
      const refusal = isObject(error) ? Number(error.responseCode) : NaN;
      if (refusal >= 400 || !handedOver) throw new DeliveryError(messageOf(error), refusal >= 500);
      throw new UnconfirmedDelivery(
        `The mail server took it and did not acknowledge it (${messageOf(error)}).`,
      );
    });
  };
}

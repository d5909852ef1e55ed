import { createECDH, randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { decrypt } from "http_ece";
import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";
import { serveLoopback } from "./loopback";
import { listenOnOwnPort } from "./ports";

/** The far ends of notifications, all on loopback. */

/** A real SMTP server. `accept` may delay a mail that has arrived, or throw to refuse it. */
export async function startMailServer(options) {
  const inbox = { mails: [], accept: () => {} };
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    async onData(stream, { envelope, user }, done) {
      const mail = {
        ...(await PostalMime.parse(await buffer(stream))),
        envelopeTo: envelope.rcptTo.map(({ address }) => address),
        user,
      };
      try {
        const accepting = inbox.accept(mail);
        inbox.mails.push(mail);
        await accepting;
        done();
      } catch (error) {
        done(error);
      }
    },
    ...options,
  }).on("error", () => null);
  const port = await listenOnOwnPort(server.server);
  return Object.assign(inbox, {
    settings: { A2A_SMTP_URL: `smtp://127.0.0.1:${port}`, A2A_SMTP_FROM: "Taskbay <taskbay@example.com>" },
    to: (address) => inbox.mails.filter(({ envelopeTo }) => envelopeTo.includes(address)),
    close: () => new Promise((resolve) => server.close(resolve)),
  });
}

/** Keeps each POST, and answers with `status`. A status of null leaves it hanging. */
export async function startReceiver() {
  const receiver = { got: [], status: 204, headers: {} };
  const server = await serveLoopback(async (request, response) => {
    const bytes = await buffer(request);
    receiver.got.push({ headers: request.headers, bytes, text: bytes.toString() });
    if (receiver.status) response.writeHead(receiver.status, receiver.headers).end();
  });
  return Object.assign(receiver, server, { url: `${server.origin}/hook/T0PSECRET` });
}

/** A push service and the browser behind it, which alone holds the key. */
export async function startDevice() {
  const receiver = await startReceiver();
  const privateKey = createECDH("prime256v1");
  const keys = { p256dh: privateKey.generateKeys("base64url"), auth: randomBytes(16).toString("base64url") };
  const open = ({ bytes }) =>
    JSON.parse(decrypt(bytes, { version: "aes128gcm", privateKey, authSecret: keys.auth }));
  return Object.assign(receiver, {
    subscription: { endpoint: receiver.url, keys },
    shown: () => receiver.got.map(open),
  });
}

import { consoleUrl } from "@/lib/platform/console-url";
import { type Bundle, detailOf, headlineOf, type Send } from "./outgoing";
import { postTo } from "./post";

/** Slack takes 50 blocks in a message. */
const SHOWN = 20;

/** These three are all that Slack escapes. Unescaped, `<!channel>` calls everyone. */
const escape = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const words = (text: string): object => ({
  type: "section",
  text: { type: "plain_text", text: escape(text), emoji: false },
});
const link = (url: string, label: string): object => ({
  type: "context",
  elements: [{ type: "mrkdwn", text: `<${url}|${label}>` }],
});

/** Only our own links are markup. All else is plain text, in which `*`, `@here` and `:smile:` mean nothing. */
function messageOf(bundle: Bundle): object {
  const hidden = bundle.notifications.length - SHOWN;
  const blocks = bundle.notifications
    .slice(0, SHOWN)
    .flatMap((notification) => [
      words(`${notification.title}\n${detailOf(notification)}`.trim()),
      link(notification.link, "Open in Taskbay"),
    ]);
  if (hidden > 0) blocks.push(link(consoleUrl("/inbox"), `And ${hidden} more`));
  return {
    text: escape(headlineOf(bundle)),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks,
  };
}

export function sendToSlack(url: string): Send {
  return (bundle, signal) =>
    postTo({
      url,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(messageOf(bundle)),
      signal,
    });
}

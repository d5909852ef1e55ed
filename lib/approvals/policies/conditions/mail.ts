import { domainToASCII } from "node:url";
import addresses from "email-addresses";
import { type Coverage, ofItems, possibleIf } from "../coverage";

/** Longer than any real name and address. The parser's time grows faster than its input. */
const MAX_LENGTH = 400;

/** `to is at example.com`: one or more mail addresses, all at exactly that domain. */
export function isAt(found: string, domain: string): Coverage {
  const recipients = found.match(/(?:"[^"]*"|[^,;])+/g) ?? [];
  return ofItems(
    recipients.filter((recipient) => !/^ *$/.test(recipient)).map((recipient) => isOneAt(recipient, domain)),
  );
}

function isOneAt(recipient: string, domain: string): Coverage {
  if (recipient.length > MAX_LENGTH) return "possible";
  // Mail libraries disagree about comments, escapes, encoded words and a second @, and a line break adds a header.
  const isDisputed =
    /[(\\\p{Cc}\p{Cf}]|=\?/u.test(recipient) || recipient.normalize("NFKC").split("@").length !== 2;
  const mailbox = isDisputed ? null : addresses.parseOneAddress(recipient);
  // A % or ! before the @ asks some servers to pass the mail on.
  if (mailbox?.type !== "mailbox" || !/^[\w.+'-]+$/.test(mailbox.local)) return "possible";

  const found = domainToASCII(mailbox.domain);
  if (found === domain) return recipient.toLowerCase().includes(`@${domain}`) ? "full" : "partial";
  return possibleIf(found === "" || found.endsWith(`.${domain}`));
}

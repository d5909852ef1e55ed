import { domainToASCII } from "node:url";
import { addressParser } from "postal-mime";
import { type Coverage, ofItems, possibleIf } from "../coverage";

/** More than real mail has. */
const MOST = { characters: 320, recipients: 500 };

/** `to is at example.com`: one or more mail addresses, all at exactly that domain. */
export function isAt(found: string, domain: string): Coverage {
  const recipients = (found.match(/(?:"[^"]*"|[^,;])+/g) ?? []).filter((recipient) => /[^ ]/.test(recipient));
  if (recipients.length > MOST.recipients) return "possible";
  return ofItems(recipients.map((recipient) => isOneAt(recipient, domain)));
}

function isOneAt(recipient: string, domain: string): Coverage {
  // A % or ! before the @ asks some servers to pass the mail on.
  const [, host] = /^[\w.+'-]+@(.*[^.])$/.exec(addressIn(recipient) ?? "") ?? [];
  const found = domainToASCII(host ?? "");
  if (found === domain) return host?.toLowerCase() === domain ? "full" : "partial";
  return possibleIf(!/^[\w.-]+$/.test(found) || /[/?#%:]/.test(host ?? "") || found.endsWith(`.${domain}`));
}

/** Only of `ada@example.com` or `Ada <ada@example.com>`. The parser forgives much, and other parsers forgive otherwise. */
function addressIn(recipient: string): string | undefined {
  if (recipient.length > MOST.characters) return undefined;
  // They disagree about comments, escapes, encoded words and a second @, and a line break adds a header.
  if (/[(\\\p{Cc}\p{Cf}]|=\?|<.*</u.test(recipient) || recipient.normalize("NFKC").split("@").length !== 2)
    return undefined;
  const [only, another] = addressParser(recipient);
  const [address, written] = [another ? undefined : only?.address, recipient.trim()];
  return written === address || written.endsWith(`<${address}>`) ? address : undefined;
}

import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { TaskbayError } from "@/lib/platform/errors";
import { pemBlocks } from "./pem";

interface ClientCertificate {
  certificate: string;
  privateKey: string;
  ca?: string;
}

/** Checks now what would otherwise fail in a handshake, with a message that only OpenSSL understands. */
export function readClientCertificate(typed: ClientCertificate, now: Date): ClientCertificate {
  // Only the blocks of each kind are kept, so one file that holds both can be pasted into both fields.
  const certificate = pemBlocks(typed.certificate, "CERTIFICATE").join("");
  const privateKey = pemBlocks(typed.privateKey, "PRIVATE KEY").join("");
  const ca = typed.ca?.trim() ? pemBlocks(typed.ca, "CERTIFICATE").join("") : undefined;

  const leaf = parse(() => new X509Certificate(certificate), "The certificate must be in PEM form.");
  const key = parse(
    () => createPrivateKey({ key: privateKey, passphrase: "" }),
    "The private key must be in PEM form, with no passphrase.",
  );
  if (ca !== undefined) parse(() => new X509Certificate(ca), "The CA certificate must be in PEM form.");
  if (!leaf.checkPrivateKey(key)) throw invalid("The private key does not belong to the certificate.");
  if (new Date(leaf.validTo) < now) throw invalid(`The certificate expired on ${leaf.validTo}.`);
  parse(
    () => createSecureContext({ cert: certificate, key: privateKey, ca }),
    "TLS cannot use this certificate. Its key may be too small, or its chain damaged.",
  );
  return { certificate, privateKey, ca };
}

function parse<T>(read: () => T, problem: string): T {
  try {
    return read();
  } catch {
    throw invalid(problem);
  }
}

function invalid(problem: string): TaskbayError {
  return new TaskbayError("credential_invalid", problem);
}

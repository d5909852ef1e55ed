import { excerpt } from "@/lib/platform/json";

export const ASKER_HEADER = "taskbay-asker";

/** Who sent a command. Agents read this, so fields may be added but never changed. */
export interface Asker {
  id: string;
  name: string;
  email: string | null;
  issuer: string | null;
  subject: string | null;
}

/** JSON in printable ASCII, so that no name can break the header or be altered on the way. */
export function askerHeader({ id, name, email, issuer, subject }: Asker): string {
  return JSON.stringify({ id, name: excerpt(name, 200), email, issuer, subject }).replace(
    /[^\x20-\x7e]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

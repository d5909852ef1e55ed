import type { Warning } from "@/lib/model/events";
import type { Row } from "@/lib/platform/db";
import type { Card } from "@/lib/protocols/a2a/card";
import type { SignatureStatus } from "@/lib/protocols/a2a/signature";
import type { Agent } from "./entities";

/** An agent with the card in use. */
export type AgentRow = Row<Agent> & {
  card: Card | null;
  extended: boolean;
  compliance: Warning[] | null;
  signatureStatus: SignatureStatus | null;
  /** Of the card that was fetched last, which pinned keys may have rejected. */
  latestSignatureStatus: SignatureStatus | null;
  /** Where its credential may go. Null when it has none. */
  credentialOrigins: string[] | null;
  manageable: boolean;
  operable: boolean;
  /** The skills that the actor's grants name. Null when one is on the whole agent. */
  readableSkills: string[] | null;
  operableSkills: string[] | null;
};

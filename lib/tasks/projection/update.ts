import type { MessageRole } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import type { Entry, StoredFile } from "../ledger/entry";
import { appendParts } from "./append-parts";
import { fold } from "./fold";
import { type Arrival, assemble, type Assembled, NOTHING_YET } from "./message-pieces";
import { beginsToWait, type ContentChange, EMPTY_PROJECTION, type Projection } from "./projection";

interface Placed {
  position: number;
  at: string;
}

export interface ArtifactWrite extends Placed {
  name: string | null;
  description: string | null;
  ended: boolean;
  /** Whether `parts` take the place of what is stored, or follow it. */
  replace: boolean;
  parts: Part[];
}

/** What the entries make of a message by themselves. */
export interface MessageWrite extends Placed, Assembled {
  messageId: string;
  role: MessageRole;
  /** To be applied instead if the message is stored already. */
  arrivals: Arrival[];
}

const FIELDS = Object.keys(EMPTY_PROJECTION).filter((name): name is keyof Projection => name !== "position");

/** The net effect of some entries on one task: a batch of them when ingesting, all of them when rebuilding. */
export class ProjectionUpdate {
  readonly messages = new Map<string, MessageWrite>();
  readonly artifacts = new Map<string, ArtifactWrite>();
  readonly files = new Map<string, StoredFile>();
  readonly references = new Set<string>();
  projection: Projection;
  /** When the latest of these entries came that made the task wait for something new. */
  waitBeganAt: string | null = null;
  /** Whether `messages` and `artifacts` have all that the entries brought. */
  hasContent = true;

  constructor(readonly before: Projection) {
    this.projection = before;
  }

  /** Whether an artifact gained more than text, which is where agents put a pause or a tool's result. */
  get bringsData(): boolean {
    return [...this.artifacts.values()].some(({ parts }) => parts.some(({ data }) => data !== undefined));
  }

  /** Whether a stored projection differs in nothing but its position, as it does after most chunks. */
  get onlyAdvanced(): boolean {
    const { before, projection } = this;
    return before !== EMPTY_PROJECTION && FIELDS.every((field) => before[field] === projection[field]);
  }

  /** Whether the task began or ceased to be one that its agent can report on. */
  get opensOrCloses(): boolean {
    const open = ({ remoteTaskId, finishedAt, condition }: Projection): boolean =>
      !!remoteTaskId && !finishedAt && !condition;
    return open(this.before) !== open(this.projection);
  }

  /** `sessionId` is the stream that the entry came on. */
  add(entry: Entry, at: string, sessionId?: string | null): void {
    const { projection, changes } = fold(this.projection, entry, at);
    if (beginsToWait(this.projection, projection)) this.waitBeganAt = at;
    this.projection = projection;
    for (const change of changes) this.addChange(change, sessionId);
  }

  dropContent(): void {
    this.hasContent = false;
    this.messages.clear();
    this.artifacts.clear();
  }

  /** These rules are the upserts of write.sql.ts, applied ahead of time. */
  private addChange(change: ContentChange, sessionId?: string | null): void {
    if (change.type === "file") {
      this.files.set(change.file.digest, change.file);
    } else if (change.type === "message") {
      const { message, position, at } = change;
      for (const id of message.referenceTaskIds ?? []) this.references.add(id);
      // By role too: which of the two owns the ID depends on what is stored already.
      const { role, messageId } = message;
      const key = `${role}/${messageId}`;
      const known = this.messages.get(key);
      // A person's message stays as it was sent.
      if (known && role === "ROLE_USER") return;
      const write = known ?? { messageId, role, position, at, ...NOTHING_YET, arrivals: [] };
      const arrival = { ...change.arrival, sessionId };
      this.messages.set(key, Object.assign(write, assemble(write, arrival)));
      // A rebuild begins with nothing stored, and would otherwise keep every snapshot's history in memory.
      if (this.before !== EMPTY_PROJECTION) write.arrivals.push(arrival);
    } else {
      const { artifact, position, at, replace, ended } = change;
      const write = this.artifacts.get(artifact.artifactId) ?? {
        position,
        at,
        name: null,
        description: null,
        ended,
        replace,
        parts: [],
      };
      this.artifacts.set(artifact.artifactId, write);
      write.name = artifact.name ?? write.name;
      write.description = artifact.description ?? write.description;
      write.ended = ended;
      write.replace ||= replace;
      write.parts = appendParts(replace ? [] : write.parts, artifact.parts);
    }
  }
}

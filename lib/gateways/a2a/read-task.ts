import * as sdk from "@a2a-js/sdk";
import type { Caller } from "@/lib/access";
import { TaskbayError } from "@/lib/platform/errors";
import { LIMITS, MiB } from "@/lib/platform/limits";
import {
  type Bookmark,
  bookmarkAt,
  contentSizes,
  newestMessages,
  readWithinMemoryLimit,
  type TaskView,
  type TranscriptMessage,
  wholeArtifacts,
} from "@/lib/tasks";
import { messageKeyPrefix } from "./client";
import { encodeArtifact, encodeMessage } from "./encode";
import { type SentMessage, sentMessages, shownMessage, shownParts } from "./hide-approvals";
import { type OwnTask, ownTask } from "./own-tasks";
import { detailsAt, statusOf } from "./status";

export interface Wanted {
  /** By default all of it. */
  historyLength?: number | undefined;
  includeArtifacts?: boolean | undefined;
}

/** A task at one moment, with nothing hidden yet. */
export interface TaskContent {
  task: OwnTask;
  messages: TranscriptMessage[];
  artifacts: TaskView["artifacts"];
  sent: SentMessage[];
  bookmark: Bookmark;
  bytes: number;
}

export function readContent(
  actor: Caller,
  id: string,
  { historyLength, includeArtifacts = true }: Wanted,
): Promise<TaskContent> {
  return readWithinMemoryLimit(async (db, mayRead) => {
    const task = await ownTask(db, actor, id);
    const sizes = await contentSizes(db, task);
    const [history, artifacts] = [historyLength !== 0, includeArtifacts ? sizes.artifacts : 0];
    const files = history || includeArtifacts ? sizes.files : 0;
    const bytes = Math.min(sizes.messages, LIMITS.pageBytes) + artifacts + files;
    if (bytes > LIMITS.answerBytes)
      throw new TaskbayError(
        "too_large",
        `This task holds more than the ${LIMITS.answerBytes / MiB} MiB that fit in one answer. ${detailsAt(task.id)}`,
      );
    if (!mayRead(bytes)) return null;
    return {
      task,
      messages: await newestMessages(db, task, history),
      artifacts: includeArtifacts ? await wholeArtifacts(db, task) : [],
      sent: await sentMessages(db, task.id),
      bookmark: await bookmarkAt(db, task),
      bytes,
    };
  });
}

export async function encodeTask(
  actor: Caller,
  content: TaskContent,
  { historyLength }: Wanted,
): Promise<sdk.Task> {
  const { task, sent } = content;
  const encoded = sdk.Task.fromJSON({ id: task.id, contextId: task.contextId });
  encoded.status = await statusOf(actor, task, content);

  const messages = historyLength === 0 ? [] : content.messages;
  const history = messages.flatMap((message) => shownMessage(message, task.projection, sent) ?? []);
  for (const message of history.slice(-(historyLength ?? Infinity))) {
    const messageId = clientsIdOf(actor, message.messageId, sent);
    encoded.history.push(await encodeMessage(actor, task, { ...message, messageId }));
  }
  for (const artifact of content.artifacts) {
    const parts = shownParts(artifact, task.projection);
    if (parts.length > 0) encoded.artifacts.push(await encodeArtifact(actor, task, { ...artifact, parts }));
  }
  return encoded;
}

/** The agent knows a message by an ID of Taskbay's, and its sender by their own. */
function clientsIdOf(actor: Caller, messageId: string, sent: SentMessage[]): string {
  const key = sent.find((one) => one.messageId === messageId)?.idempotencyKey;
  const prefix = messageKeyPrefix(actor);
  return key?.startsWith(prefix) ? key.slice(prefix.length) : messageId;
}

export async function readTask(actor: Caller, id: string, wanted: Wanted): Promise<sdk.Task> {
  return encodeTask(actor, await readContent(actor, id, wanted), wanted);
}

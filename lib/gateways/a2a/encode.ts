import * as sdk from "@a2a-js/sdk";
import type { Artifact, Message } from "@/lib/model/messages";
import type { Part } from "@/lib/model/parts";
import type { Actor } from "@/lib/platform/actor";
import { nullOn } from "@/lib/platform/errors";
import { digestInFileUrl, downloadFile } from "@/lib/tasks";
import type { OwnTask } from "./own-tasks";

/** A task's content as the SDK's objects, which it then writes for either version. Never inside a transaction. */

export async function encodeMessage(actor: Actor, task: OwnTask, message: Message): Promise<sdk.Message> {
  const { messageId, role } = message;
  return {
    ...sdk.Message.fromJSON({ messageId, role, taskId: task.id, contextId: task.contextId }),
    parts: await encodeParts(actor, task, message.parts),
  };
}

export async function encodeArtifact(
  actor: Actor,
  task: OwnTask,
  { artifactId, name, description, parts }: Omit<Artifact, "description"> & { description?: string | null },
): Promise<sdk.Artifact> {
  return {
    ...sdk.Artifact.fromJSON({ artifactId, name, description }),
    parts: await encodeParts(actor, task, parts),
  };
}

/** A file that came as bytes goes out as bytes, since a client's token cannot download from the API. */
async function encodeParts(actor: Actor, { id }: OwnTask, parts: Part[]): Promise<sdk.Part[]> {
  const encoded: sdk.Part[] = [];
  for (const part of parts) {
    const digest = digestInFileUrl(id, part.url ?? "");
    const file = digest && (await downloadFile(actor, id, digest).catch(nullOn("not_found")));
    const read = sdk.Part.fromJSON(part);
    // The SDK takes `data: null` for a part with no content.
    const content = read.content ?? { $case: "data", value: null };
    encoded.push({ ...read, content: file ? { $case: "raw", value: file.bytes } : content });
  }
  return encoded;
}

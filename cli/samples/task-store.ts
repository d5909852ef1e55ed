import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Task, TaskState } from "@a2a-js/sdk";
import { InMemoryTaskStore, ServerCallContext } from "@a2a-js/sdk/server";
import { z } from "zod";
import { tryParseJson } from "@/lib/platform/loose-json";
import { statusNow } from "./wire";

const INTERRUPTED = "This sample runs inside Taskbay, and stopped with it. Start the task again.";

const savedTask = z.object({
  tenant: z.string().optional(),
  task: z.looseObject({ id: z.string() }).transform((json) => Task.fromJSON(json)),
});

/** Keeps each task in a JSON file, and answers reads from memory. */
export class FileTaskStore extends InMemoryTaskStore {
  private constructor(private readonly directory: string) {
    super();
  }

  static async open(directory: string): Promise<FileTaskStore> {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const store = new FileTaskStore(directory);
    for (const name of readdirSync(directory)) {
      if (name.endsWith(".json")) await store.restore(join(directory, name));
    }
    return store;
  }

  // Synchronous, so that saves reach the disk in order, and before any client hears of them.
  override async save(task: Task, context: ServerCallContext): Promise<void> {
    const path = join(this.directory, `${createHash("sha256").update(task.id).digest("hex")}.json`);
    writeFileSync(`${path}.tmp`, JSON.stringify({ tenant: context.tenant, task: Task.toJSON(task) }));
    renameSync(`${path}.tmp`, path);
    await super.save(task, context);
  }

  private async restore(path: string): Promise<void> {
    // A power cut can damage a file. Losing one sample task is better than refusing to start.
    const saved = savedTask.safeParse(tryParseJson(readFileSync(path, "utf8"))).data;
    if (!saved) return;
    const context = new ServerCallContext({ tenant: saved.tenant });
    if (saved.task.status?.state === TaskState.TASK_STATE_WORKING) {
      await this.save(interrupted(saved.task), context);
    } else {
      await super.save(saved.task, context);
    }
  }
}

function interrupted(task: Task): Task {
  const ids = { taskId: task.id, contextId: task.contextId };
  return { ...task, status: statusNow(ids, TaskState.TASK_STATE_FAILED, INTERRUPTED) };
}

import { isDeepStrictEqual } from "node:util";
import type { Actor } from "@/lib/platform/actor";
import { notFound, TaskbayError } from "@/lib/platform/errors";
import { artifactsIn, bytesIn, type ContentRange, contentRangesOf } from "./content";
import { readableTask } from "./find-task";
import { readWithinMemoryLimit } from "./large-reads";
import { pagesOf } from "./pages";
import type { TaskView } from "./schemas";

export type ArtifactPortion = TaskView["artifacts"][number] & { isLast: boolean };

/** An artifact from its beginning, a page's worth at a time. It holds no connection between two. */
export async function* portionsOf(actor: Actor, taskId: string, id: string): AsyncGenerator<ArtifactPortion> {
  const read: ContentRange[][] = [];
  for (let isLast = false; !isLast;) {
    const { stretches, ...portion } = await readWithinMemoryLimit(async (db, mayRead) => {
      const task = await readableTask(db, actor, taskId);
      const pages = pagesOf((await contentRangesOf(db, task)).filter(({ artifactId }) => artifactId === id));
      if (!isDeepStrictEqual(pages.slice(0, read.length), read))
        throw new TaskbayError("unavailable", "The artifact changed while it was being read. Try again.");
      const stretches = pages[read.length] ?? [];
      if (!mayRead(bytesIn(stretches))) return null;
      const [artifact] = await artifactsIn(db, task, stretches);
      if (!artifact) throw notFound("artifact");
      return { ...artifact, stretches, isLast: pages.length === read.length + 1 };
    });
    read.push(stretches);
    isLast = portion.isLast;
    yield portion;
  }
}

import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFiles } from "@/e2e/support/backup";
import { agent, COPY, opened, ORIGINAL, queueCommand, shell, standing, start } from "@/e2e/support/copies";
import { runUntil } from "@/e2e/support/drain";
import { onPostgres } from "@/e2e/support/store";
import { db, sql } from "@/lib/platform/db";
import { startWorker } from "@/workers/loops";

const newPath = scratchFiles();
// It makes stores of its own, on PGlite, so once is enough.
test.skipIf(onPostgres)(
  "of a data directory and its copy, only the original sends the queued command",
  async () => {
    const [original, renamed, copy, early] = [newPath(), newPath(), newPath(), newPath()];
    const { messageId } = await opened({ A2A_DATA_DIR: original }, queueCommand);
    shell('cp -a "$1" "$2"; mkdir "$3"; tar -cC "$1" . | tar -xC "$3"', original, copy, early);
    const work = (done) => async () => {
      const worker = await startWorker();
      await runUntil(async () => expect(await db().query(done)).toHaveLength(1)).finally(() => worker.stop());
      return standing();
    };

    const checked = sql`select from task_commands where checked_at is not null`;
    expect(await opened({ A2A_DATA_DIR: copy }, work(checked))).toEqual(COPY);
    // Neither a new name nor new modes, which a container's start may give its volume, make a copy.
    renameSync(original, renamed);
    shell('chmod -R g+r "$1"', renamed);
    const finished = sql`select from tasks where terminal_at is not null`;
    expect(await opened({ A2A_DATA_DIR: renamed }, work(finished))).toEqual({
      ...ORIGINAL,
      command: "succeeded",
    });
    expect(agent.got("send").filter(({ message }) => message.messageId === messageId)).toHaveLength(1);

    // Written over the original, each file of which keeps its inode.
    shell('cp -a "$1/." "$2"', early, renamed);
    expect(await start({ A2A_DATA_DIR: renamed })).toEqual(COPY);
  },
);

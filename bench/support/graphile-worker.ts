import { Logger, run } from "graphile-worker";
import { request } from "undici";

/** A process of its own, as Taskbay's worker is. Each job is a POST. */

await run({
  connectionString: process.argv[2],
  concurrency: 4,
  logger: new Logger(() => () => null),
  taskList: {
    async post({ url, ...call }) {
      const { body } = await request(url, { method: "POST", ...call });
      await body.text();
    },
  },
});
process.send("ready");

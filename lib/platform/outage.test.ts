import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { log } from "./log";
import { outageOf } from "./outage";
import { toProblem } from "./problem";
import { readText } from "./read-text";

test("a caller who hangs up in mid-request is not taken for a database that is away", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const upload = request({ host: "127.0.0.1", port: server.address().port, method: "POST" });
  upload.on("error", () => null).write("{");
  const [incoming] = await once(server, "request");
  upload.destroy();

  const error = await readText(incoming, 100).catch((thrown) => thrown);
  expect(outageOf(error)).toBeNull();
  expect(toProblem(error)).toMatchObject({ status: 400, code: "invalid_request" });
});

test("the log goes on once its disk has room, however much it lost", () => {
  const { level } = log;
  const writeSync = vi.spyOn(fs, "writeSync").mockImplementation(() => {
    throw Object.assign(new Error("No space left on device"), { code: "ENOSPC" });
  });
  onTestFinished(() => (writeSync.mockRestore(), void (log.level = level)));
  log.level = "info";
  const line = (word) => log.info(word.repeat(20_000));
  for (let count = 0; count < 20; count++) line("full");

  let written = "";
  writeSync.mockImplementation((_, text) => ((written += text), text.length));
  line("room");
  line("room");
  expect(written.includes("room")).toBe(true);
});

import { expect, test, vi } from "vitest";
import { openWithAgents } from "@/e2e/support/tasks";
import { chunk, status, task as remote } from "@/e2e/support/wire";
import { databaseUnreachable } from "@/lib/platform/outage";
import { append } from "./ledger/append";
import { toEntry } from "./ledger/to-entry";

vi.mock("./ledger/append", { spy: true });
vi.mock("./ledger/to-entry", { spy: true });

const bay = openWithAgents({ settings: { A2A_LEASE_SECONDS: "2", A2A_LOG_LEVEL: "silent" } });

test("streamed events that GetTask does not have are kept through an outage longer than a lease", async () => {
  const { task, call } = await bay.answered("WORKING");
  // They are tried again every 250 ms.
  for (let tries = 0; tries < 12; tries++) vi.mocked(append).mockRejectedValueOnce(databaseUnreachable());
  call.stream(chunk("a"), chunk("b"), status("COMPLETED"));
  await task.until({ text: "ab", state: "TASK_STATE_COMPLETED" });
});

test("an answer whose files cannot be stored at first is kept", async () => {
  const { agent, task, call } = await bay.sent({ streaming: false });
  vi.mocked(toEntry).mockRejectedValueOnce(databaseUnreachable());
  call.answer({ task: remote("COMPLETED", { text: "Paid" }) });
  await task.until({ text: "Paid", commands: [{ status: "succeeded" }] });
  expect(agent.got("send")).toHaveLength(1);
});

import { expect, test } from "vitest";
import { QUIET, scratchFiles } from "@/e2e/support/backup";
import { openWithGateway, REFUND_CALL, rpc, textOf } from "@/e2e/support/mcp-gateway";
import { newStore } from "@/e2e/support/store";
import { getToolOfRequest } from "@/lib/approvals";
import { writeBackup } from "@/lib/operations/backup/back-up";
import { restore } from "@/lib/operations/backup/restore";
import { openTaskbay } from "@/lib/operations/open";
import { readConfig } from "@/lib/platform/config";

const bay = openWithGateway({ worker: false });
const newFile = scratchFiles();

test("a restore keeps the accepted tools and what reviewers saw, and runs no approval from before", async () => {
  const gateway = await bay.toolServer({ policies: [{ effect: "approve", tool: "lookup" }] });
  const { send } = await gateway.openSession();
  const call = async (params) => textOf((await send(rpc("tools/call", params))).result);
  await call(REFUND_CALL);
  const held = await gateway.held();
  await bay.decideCall(held, "approve");

  const file = newFile();
  await writeBackup(file, QUIET);
  await bay.taskbay.close();
  const config = readConfig({ ...(await newStore()), A2A_LOG_LEVEL: "error" });
  await restore(config, file, QUIET);
  bay.taskbay = await openTaskbay(config);

  expect((await getToolOfRequest(bay.admin, held.approvalId)).definition.name).toBe("refund");
  expect(await call(REFUND_CALL)).toContain("outcome of this call is unknown");
  expect(await call({ name: "lookup", arguments: { order: "A" } })).toBe("A is paid");
  expect(gateway.server.ran.map(({ name }) => name)).toEqual(["lookup"]);
});

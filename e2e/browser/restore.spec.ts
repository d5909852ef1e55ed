import { cpSync, renameSync, rmSync } from "node:fs";
import { extensionPause } from "../support/pauses";
import { task } from "../support/wire";
import { checkPage, expect, FIRST_START, open, test } from "./fixtures";

test(
  "on a copy of the data directory, a request is approved only after its release",
  FIRST_START,
  async ({ page, taskbay, agent }) => {
    const agentId = await taskbay.connect(agent);
    const taskId = await taskbay.start(agentId, "Refund order A-17");
    (await agent.next("send"))
      .stream({ task: (agent.task = task("INPUT_REQUIRED", extensionPause())) })
      .end();
    const read = async () => (await taskbay.api("GET", `/approvals?taskId=${taskId}`)).body.items[0];
    await expect.poll(read).toBeDefined();
    await taskbay.start(agentId, "Refund order B-4");
    await agent.next("send");

    const { A2A_DATA_DIR: folder } = taskbay.settings;
    await taskbay.restart(() => {
      rmSync(`${folder}/lock`, { recursive: true });
      cpSync(folder, `${folder}-copy`, { recursive: true, preserveTimestamps: true });
      rmSync(folder, { recursive: true });
      renameSync(`${folder}-copy`, folder);
    });
    const { id, revision, digest } = await read();
    const refused = await taskbay.api("POST", `/approvals/${id}/decisions`, {
      outcome: "approve",
      revision,
      digest,
    });
    expect(refused.body).toMatchObject({ status: 409, code: "release_required" });

    const notice = page.getByText("Needs an administrator's release");
    const approve = page.getByRole("button", { name: /^Approve/ });
    await open(page, `/tasks/${taskId}`);
    await expect(notice).toBeVisible();
    await open(page, `/approvals/${id}`);
    await expect(notice).toBeVisible();
    await expect(approve).toBeHidden();
    await checkPage(page);

    await page.getByRole("link", { name: "Review 2 open tasks to release" }).click();
    await page.getByRole("button", { name: "Release all 2" }).click();
    await checkPage(page);
    await page.getByRole("button", { name: "Yes, release" }).click();
    await expect(page.getByText("Taskbay runs on a restored backup")).toBeHidden();
    await open(page, `/approvals/${id}`);
    await expect(approve).toBeVisible();
    await expect(notice).toBeHidden();
  },
);

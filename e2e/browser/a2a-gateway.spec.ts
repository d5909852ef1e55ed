import { exec, execFile } from "node:child_process";
import { promisify } from "node:util";
import { startPeer } from "../support/peers";
import { checkPage, expect, open, test } from "./fixtures";

test("a person makes a token for an agent's gateway, and the lines to paste run a task", async ({
  page,
  taskbay,
}) => {
  const peer = await startPeer("sdk-v1");
  try {
    const { body: agent } = await taskbay.api("POST", "/agents", { cardUrl: peer.cardUrl });
    await open(page, `/agents/${agent.id}`);
    await expect(page.getByLabel("Gateway address")).toHaveValue(agent.gatewayUrl);
    await page.getByRole("link", { name: "New token" }).click();
    await page.getByLabel("Where it will be used").fill("Shop");
    await page.getByRole("button", { name: "Create token" }).click();
    const lines = (name) => page.getByRole("figure", { name }).locator("pre").innerText();

    const script = ["--input-type=module", "--eval", await lines("Example")];
    expect((await promisify(execFile)(process.execPath, script)).stdout).toContain("echo: Hello");
    await checkPage(page);
    await page.getByLabel("Show them for").selectOption("curl");
    expect((await promisify(exec)(await lines("Command"))).stdout).toContain("echo: Hello");
  } finally {
    await peer.stop();
  }
});

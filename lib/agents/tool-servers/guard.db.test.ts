import { expect, onTestFinished, test } from "vitest";
import { openInProcess } from "@/e2e/support/in-process";
import { serveLoopback } from "@/e2e/support/loopback";
import { newMember, OIDC } from "@/e2e/support/members";
import { connectToolServer } from "..";

const bay = openInProcess({ worker: false });

test("with sign-in on, a private address is refused with the way to allow it, and is not dialled", async () => {
  bay.config.oidc = OIDC;
  const server = await serveLoopback();
  onTestFinished(server.close);
  const input = { protocol: "mcp", name: "Orders", description: "", endpointUrl: `${server.origin}/mcp` };
  await expect(connectToolServer(await newMember("admin"), input)).rejects.toMatchObject({
    code: "tool_server_unreachable",
    message: expect.stringContaining(`Add ${server.origin} to A2A_ALLOWED_AGENT_ORIGINS`),
  });
  expect(server.seen.connections).toBe(0);
});

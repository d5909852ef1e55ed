import type { Command } from "commander";
import { commandLineActorOf, LOCAL_SLUG } from "@/lib/access";
import { rotateReceiptKey } from "@/lib/audit";
import { command, withTaskbay } from "./command";

export function addReceiptCommands(program: Command): void {
  const receipts = program.command("receipts").description("the signed proof that a call was allowed");
  command(receipts, "rotate-key", "sign receipts with a new key from now on", (config) =>
    withTaskbay(config, async () => {
      const keyId = await rotateReceiptKey(await commandLineActorOf(LOCAL_SLUG));
      console.log(
        `Receipts are now signed with the key ${keyId}. Older keys stay published for ten minutes.`,
      );
    }),
  );
}

import { z } from "zod";
import { checkCommand, commandSchema, dismissCommand, getCommand, resendCommand } from "@/lib/tasks";
import { operation } from "./operation";

/** What every route that makes a command has in common. */
export const createsCommand = {
  idempotent: true as const,
  statuses: [202],
  answer: z.object({ command: commandSchema }),
};

export const commandOperations = [
  operation("getCommand", "GET /commands/{id}", {
    summary: "Get a command: a message or a cancel on its way to an agent",
    answer: commandSchema,
    handle: ({ actor, param }) => getCommand(actor, param("id")),
  }),
  operation("checkCommand", "POST /commands/{id}/check", {
    summary: "Ask the agent whether an uncertain command arrived; does not send it again",
    statuses: [202],
    answer: createsCommand.answer,
    handle: async ({ actor, param }) => ({ command: await checkCommand(actor, param("id")) }),
  }),
  operation("resendCommand", "POST /commands/{id}/resend", {
    summary: "Send a failed or uncertain command again, as a new one",
    ...createsCommand,
    handle: async ({ actor, param, key }) => ({ command: await resendCommand(actor, param("id"), key) }),
  }),
  operation("dismissCommand", "POST /commands/{id}/dismiss", {
    summary: "Dismiss a failed or uncertain command without sending it again",
    answer: createsCommand.answer,
    handle: async ({ actor, param }) => ({ command: await dismissCommand(actor, param("id")) }),
  }),
];

import { createHash } from "node:crypto";
import { PRESSED } from "../../../support/a2ui";
import { MEMBERS, OPERATE_SKILL, OPERATE_TASK, READ_AGENT, READ_TASK, START_TASK } from "../answers";
import { AGENT_NAME, TITLE } from "../world";
import { agent, task } from "./targets";

const skillTask = async (world) => ({ id: await world.task("A refund", { skillId: "refund" }) });
const command = (world) => world.uncertainCommand();
const hello = { parts: [{ text: "Hello" }] };

export const TASK_ROWS = [
  {
    route: "startTask",
    action: "composeAction",
    gives: START_TASK,
    on: agent,
    body: ({ agentId }) => ({ agentId, ...hello }),
    form: { text: "Hello" },
  },
  {
    route: "startTask",
    action: "composeAction",
    gives: OPERATE_SKILL,
    on: agent,
    body: ({ agentId }) => ({ agentId, skillId: "refund", ...hello }),
    form: { text: "Hello", skillId: "refund" },
  },
  { route: "getTask", path: "/tasks/[id]", gives: READ_TASK, on: task, shows: TITLE },
  { route: "getTask", gives: READ_AGENT, on: skillTask },
  { route: "listTasks", path: "/tasks", gives: MEMBERS, shows: TITLE },
  { path: "/tasks/new", gives: MEMBERS, shows: AGENT_NAME },
  { route: "listEvents", gives: READ_TASK, on: task },
  { route: "getRelatedTasks", gives: READ_TASK, on: task },
  ...["downloadFile", "previewFile"].map((route) => ({
    route,
    gives: READ_TASK,
    on: async (world) => ({
      ...(await task(world)),
      digest: createHash("sha256").update("hi").digest("hex"),
    }),
  })),
  {
    route: "downloadArtifact",
    gives: READ_TASK,
    on: async (world) => ({ ...(await task(world)), artifactId: "out" }),
  },
  {
    route: "sendMessage",
    action: "composeAction",
    gives: OPERATE_TASK,
    on: task,
    body: hello,
    form: ({ id, pauseId }) => ({ taskId: id, pauseId, text: "Hello" }),
  },
  { route: "sendMessage", gives: OPERATE_SKILL, on: skillTask, body: hello },
  { route: "cancelTask", action: "cancelAction", gives: OPERATE_TASK, on: task },
  { route: "abandonTask", action: "abandonAction", gives: OPERATE_TASK, on: task },
  { route: "getCommand", gives: READ_TASK, on: command },
  ...["check", "resend", "dismiss"].map((way) => ({
    route: `${way}Command`,
    action: "resolveCommandAction",
    gives: OPERATE_TASK,
    on: command,
    form: { way },
  })),

  {
    action: "pressButtonAction",
    gives: OPERATE_TASK,
    on: task,
    form: ({ id }) => ({ taskId: id, press: JSON.stringify(PRESSED.press), timestamp: PRESSED.timestamp }),
  },
];

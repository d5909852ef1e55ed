import { createHash, generateKeyPairSync, randomUUID } from "node:crypto";
import { PRESSED } from "../../support/a2ui";
import {
  ADMINS,
  ADMIN_PAGE,
  ANYONE,
  ITS_OWNER,
  MANAGE_AGENT,
  MEMBERS,
  NOBODY,
  OPERATE_SKILL,
  OPERATE_TASK,
  OUR_ADMIN,
  OUR_ADMIN_PAGE,
  READ_AGENT,
  READ_TASK,
  START_TASK,
} from "./answers";
import { DATA_ROWS } from "./data-rows";
import { SYSTEM_ROWS } from "./system-rows";
import { AGENT_NAME, TITLE } from "./world";

const agent = ({ agentId }) => ({ id: agentId, agentId });
const task = async (world) => {
  const { id, pauseId } = await world.ask("GET", `/tasks/${await world.task()}`);
  return { id, pauseId };
};
const skillTask = async (world) => ({ id: await world.task("A refund", { skillId: "refund" }) });
const command = (world) => world.uncertainCommand();
const approval = (world) => world.approval();
const approving = ({ revision, digest }) => ({ outcome: "approve", revision, digest });
const proposal = (text) => ({ kind: "send_message", text });
const requestFor = ({ id }) => ({ taskId: id, title: TITLE, action: proposal("Go") });
const operatorsRequest = async (world) => {
  const { body } = await world.callers["granted operator"].api(
    "POST",
    "/approvals",
    requestFor(await task(world)),
  );
  return { id: body.id, revision: body.revision, digest: body.digest };
};
const policy = async ({ ask }) => ({ id: (await ask("POST", "/approval-policies", { name: "Policy" })).id });
const team = ({ ask }) => ask("POST", "/teams", { name: randomUUID() });
const teamAndMember = async (world) => ({
  id: (await team(world)).id,
  membershipId: world.callers.viewer.id,
});
const member = async (world) => ({ id: (await world.member("viewer")).id });
const waiting = async (world) => ({ id: (await world.waiting()).id });
const invitation = async ({ ask }) => {
  const { id, link } = await ask("POST", "/invitations", { role: "viewer" });
  return { id, secret: link.split("/").at(-1) };
};
const credential = { kind: "bearer", token: "for-the-agent" };
const withCredential = async (world) => {
  await world.ask("PUT", `/agents/${world.agentId}/credential`, { credential });
  return agent(world);
};
// Pinning a key stops the agent's unsigned card from being used, so these rows have an agent of their own.
const spareAgent = async ({ ask, spareUrl }) => ({
  id: (await ask("POST", "/agents", { cardUrl: spareUrl })).id,
});
const keys = generateKeyPairSync("ed25519").publicKey.export({ format: "pem", type: "spki" });
const hello = { parts: [{ text: "Hello" }] };
const step = ({ callers }) => ({
  afterSeconds: 86_400,
  targetType: "membership",
  targetId: callers["granted operator"].id,
});
const stepFields = (_, world) => ({
  cause: "overdue",
  after0: "1 day",
  target0: `membership:${step(world).targetId}`,
});
const noEscalation = async ({ ask }) => {
  for (const { id } of (await ask("GET", "/escalation-policies")).items)
    await ask("DELETE", `/escalation-policies/${id}`);
};
const escalation = async (world) => {
  await noEscalation(world);
  return {
    id: (await world.ask("POST", "/escalation-policies", { cause: "overdue", steps: [step(world)] })).id,
  };
};
const newChannel = (_, { receiver }) => ({
  name: randomUUID(),
  format: "webhook",
  url: receiver.url,
  topics: ["mentions"],
});
const channel = async (world) => ({ id: (await world.ask("POST", "/channels", newChannel(null, world))).id });
const failedDelivery = (world) => world.failedDelivery();
const newDevice = (_, { receiver }) => ({ name: "Phone", subscription: receiver.subscription });
const operators = (path, body) => async (world) => ({
  id: (await world.callers["granted operator"].api("POST", path, body(null, world))).body.id,
});
const newView = () => ({ name: "Mine", filter: { view: "mine" } });
const onTask =
  (verb, more) =>
  ({ id }) => ({ verb, taskId: id, ...more });
const newToken = { name: "Script", scopes: ["read"] };

/**
 * A row is one thing that can be done, by its `route` in /api/v1, its server `action`, or its `path`.
 * `on` makes what it is done to, anew after each change. `body` goes to the route and, unless there is a
 * `form`, to the action. `shows` is a text that the administrator's answer must hold.
 */
export const TABLE = [
  ...DATA_ROWS,
  ...SYSTEM_ROWS,
  { route: "listAgents", path: "/agents", gives: MEMBERS, shows: AGENT_NAME },
  {
    route: "previewAgent",
    action: "previewAction",
    gives: ADMINS,
    body: (_, { spareUrl }) => ({ cardUrl: spareUrl }),
  },
  {
    route: "connectAgent",
    action: "connectAction",
    gives: ADMINS,
    body: (_, { spareUrl }) => ({ cardUrl: spareUrl }),
  },
  { path: "/agents/new", gives: ADMIN_PAGE },
  { route: "getAgent", path: "/agents/[id]", gives: READ_AGENT, on: agent, shows: AGENT_NAME },
  { route: "listCardSnapshots", gives: "401 ok  404 403 ok  ok  404", on: agent },
  {
    route: "updateAgent",
    action: "toggleAgentAction",
    gives: MANAGE_AGENT,
    on: agent,
    body: { enabled: true },
  },
  { action: "saveConnectionAction", gives: MANAGE_AGENT, on: agent },
  { action: "adoptAction", gives: MANAGE_AGENT, on: agent },
  { route: "listRemoteTasks", gives: MANAGE_AGENT, on: agent, shows: TITLE },
  { path: "/agents/[id]/tasks", gives: OUR_ADMIN_PAGE, on: agent, shows: TITLE },
  {
    route: "trackTask",
    action: "trackAction",
    gives: MANAGE_AGENT,
    on: agent,
    body: { remoteTaskId: "elsewhere" },
  },
  { path: "/api/webhooks/a2a/[id]", gives: "405 405 405 405 405 405 405" },
  { route: "refreshAgent", action: "checkAgentAction", gives: MANAGE_AGENT, on: agent },
  {
    route: "setCredential",
    action: "saveCredentialAction",
    gives: MANAGE_AGENT,
    on: agent,
    body: { credential },
    form: (_, { agentOrigin }) => ({ ...credential, origins: agentOrigin }),
  },
  { route: "getCredential", gives: MANAGE_AGENT, on: withCredential },
  { route: "testConnection", action: "testConnectionAction", gives: MANAGE_AGENT, on: agent },
  { route: "removeCredential", action: "removeCredentialAction", gives: MANAGE_AGENT, on: withCredential },
  { route: "getPinnedKeys", gives: MANAGE_AGENT, on: agent },
  {
    route: "pinKeys",
    action: "pinKeysAction",
    gives: "401 404 404 404 404 ok  404",
    on: spareAgent,
    body: { keys },
  },
  { route: "unpinKeys", action: "unpinKeysAction", gives: MANAGE_AGENT, on: agent },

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
    action: "submitFormAction",
    gives: OPERATE_TASK,
    on: task,
    form: ({ id }) => ({ taskId: id, "field0.amount": "5" }),
  },
  {
    action: "pressButtonAction",
    gives: OPERATE_TASK,
    on: task,
    form: ({ id }) => ({ taskId: id, press: JSON.stringify(PRESSED.press), timestamp: PRESSED.timestamp }),
  },

  { route: "listApprovals", path: "/approvals", gives: MEMBERS, on: approval, shows: TITLE },
  { route: "getApproval", path: "/approvals/[id]", gives: READ_TASK, on: approval, shows: TITLE },
  { route: "listRevisions", gives: READ_TASK, on: approval },
  { route: "listReviewers", gives: OPERATE_TASK, on: approval },
  { route: "decide", action: "decideAction", gives: OPERATE_TASK, on: approval, body: approving },
  {
    route: "decide",
    gives: OPERATE_SKILL,
    on: (world) => world.approval("A refund", { skillId: "refund" }),
    body: approving,
  },
  {
    route: "openRequest",
    action: "openRequestAction",
    gives: OPERATE_TASK,
    on: task,
    body: requestFor,
    form: ({ id }) => ({ taskId: id, title: "May I?", kind: "send_message", content: "Go" }),
  },
  { path: "/approvals/new", query: ({ id }) => `?taskId=${id}`, gives: READ_TASK, on: task },
  {
    route: "reviseRequest",
    gives: "401 403 404 404 ok  403 404",
    on: operatorsRequest,
    body: ({ revision, digest }) => ({ revision, digest, action: proposal("Go slowly") }),
  },
  { route: "withdrawRequest", action: "withdrawRequestAction", gives: OPERATE_TASK, on: operatorsRequest },
  { route: "listPolicies", gives: ADMINS },
  ...["/settings/policies", "/settings/policies/new"].map((path) => ({ path, gives: ADMIN_PAGE })),
  { route: "createPolicy", action: "savePolicyAction", gives: ADMINS, body: { name: "Policy" } },
  {
    route: "tryPolicy",
    action: "savePolicyAction",
    gives: ADMINS,
    body: { name: "Policy" },
    form: { name: "Policy", intent: "try" },
  },
  { route: "getPolicy", gives: OUR_ADMIN, on: policy },
  { path: "/settings/policies/[id]", gives: OUR_ADMIN_PAGE, on: policy },
  {
    route: "replacePolicy",
    action: "savePolicyAction",
    gives: OUR_ADMIN,
    on: policy,
    body: { name: "Other" },
  },
  { route: "deletePolicy", action: "deletePolicyAction", gives: OUR_ADMIN, on: policy },

  { route: "listInbox", path: "/inbox", gives: MEMBERS, on: task, shows: TITLE },
  {
    route: "listInbox",
    path: "/inbox",
    query: ({ id }) => `?view=all&q=merger&task=${id}`,
    gives: MEMBERS,
    on: task,
    shows: TITLE,
  },
  { route: "countInbox", gives: MEMBERS },
  { route: "getOverview", path: "/inbox/overview", gives: MEMBERS, shows: AGENT_NAME },
  { route: "actOnTasks", gives: MEMBERS, on: task, body: ({ id }) => ({ action: "release", taskIds: [id] }) },
  { route: "listViews", gives: MEMBERS },
  { route: "saveView", action: "saveViewAction", gives: MEMBERS, body: newView, form: { name: "Mine" } },
  {
    route: "deleteView",
    action: "deleteViewAction",
    gives: ITS_OWNER,
    on: operators("/inbox/views", newView),
  },
  { route: "snooze", gives: "401 409 404 404 ok  ok  404", on: task, body: { until: "1h" } },
  { route: "unsnooze", action: "actOnTasksAction", gives: READ_TASK, on: task, form: onTask("wake") },
  ...["getAssignment", "listAssignmentEvents", "listNotes"].map((route) => ({
    route,
    gives: READ_TASK,
    on: task,
  })),
  { route: "listColleagues", gives: MEMBERS },
  { route: "listColleagues", query: ({ id }) => `?taskId=${id}`, gives: READ_TASK, on: task },
  ...["claim", "release"].map((verb) => ({
    route: `${verb}Task`,
    action: "actOnTasksAction",
    gives: OPERATE_TASK,
    on: task,
    form: onTask(verb),
  })),
  {
    route: "assignTask",
    gives: OPERATE_TASK,
    on: task,
    body: (_, world) => ({ membershipId: step(world).targetId }),
  },
  { route: "setDue", gives: OPERATE_TASK, on: task, body: { dueAt: "1h" } },
  {
    route: "addNote",
    action: "addNoteAction",
    gives: OPERATE_TASK,
    on: task,
    body: { body: "Look" },
    form: ({ id }) => ({ taskId: id, body: "Look" }),
  },
  { route: "getAbsence", path: "/settings/notifications", gives: MEMBERS },
  { route: "goAway", action: "setAwayAction", gives: MEMBERS, body: {} },
  { route: "comeBack", gives: MEMBERS },
  { route: "listEscalationPolicies", gives: ADMINS },
  ...["/settings/escalation", "/settings/escalation/new", "/settings/channels"].map((path) => ({
    path,
    gives: ADMIN_PAGE,
  })),
  // Its step names one of our members.
  {
    route: "createEscalationPolicy",
    action: "saveEscalationAction",
    gives: OUR_ADMIN,
    on: noEscalation,
    body: (_, world) => ({ cause: "overdue", steps: [step(world)] }),
    form: stepFields,
  },
  { route: "getEscalationPolicy", gives: OUR_ADMIN, on: escalation },
  { path: "/settings/escalation/[id]", gives: OUR_ADMIN_PAGE, on: escalation },
  {
    route: "replaceEscalationPolicy",
    gives: OUR_ADMIN,
    on: escalation,
    body: (_, world) => ({ cause: "overdue", steps: [step(world)] }),
  },
  { route: "deleteEscalationPolicy", action: "deleteEscalationAction", gives: OUR_ADMIN, on: escalation },

  { route: "listNotifications", path: "/notifications", gives: MEMBERS, shows: TITLE },
  ...[
    "countUnread",
    "getPreferences",
    "getPushKey",
    "listDevices",
    "listDeliveries",
    "dismissFailedDeliveries",
    "retryFailedDeliveries",
  ].map((route) => ({ route, gives: MEMBERS })),
  { route: "markRead", action: "markReadAction", gives: MEMBERS, body: {} },
  { route: "savePreferences", action: "savePreferencesAction", gives: MEMBERS, body: { push: [] } },
  { route: "tryMail", action: "tryMailAction", gives: MEMBERS },
  {
    route: "addDevice",
    action: "addDeviceAction",
    gives: MEMBERS,
    body: newDevice,
    form: (_, { receiver: { subscription } }) => ({
      name: "Phone",
      endpoint: subscription.endpoint,
      ...subscription.keys,
    }),
  },
  ...["tryDevice", "removeDevice"].map((route) => ({
    route,
    action: `${route}Action`,
    gives: ITS_OWNER,
    on: operators("/me/devices", newDevice),
  })),
  { route: "listChannels", gives: ADMINS },
  { route: "createChannel", action: "createChannelAction", gives: ADMINS, body: newChannel },
  { route: "getChannel", gives: OUR_ADMIN, on: channel },
  { path: "/settings/channels/[id]", gives: OUR_ADMIN_PAGE, on: channel },
  {
    route: "changeChannel",
    action: "changeChannelAction",
    gives: OUR_ADMIN,
    on: channel,
    body: () => ({ name: randomUUID(), topics: ["mentions"] }),
  },
  ...["tryChannel", "deleteChannel"].map((route) => ({
    route,
    action: `${route}Action`,
    gives: OUR_ADMIN,
    on: channel,
  })),
  { path: "/settings/deliveries", gives: MEMBERS },
  ...["retry", "dismiss"].map((way) => ({
    route: `${way}Delivery`,
    action: "settleDeliveryAction",
    gives: "401 404 404 404 404 ok  404",
    on: failedDelivery,
    form: { way },
  })),

  { route: "getMe", path: "/settings", gives: MEMBERS },
  { route: "listMembers", gives: ADMINS },
  { path: "/settings/people", gives: ADMIN_PAGE },
  { route: "setRole", action: "setRoleAction", gives: OUR_ADMIN, on: member, body: { role: "operator" } },
  { route: "removeMember", action: "removeMemberAction", gives: OUR_ADMIN, on: member },
  { route: "listJoinRequests", gives: ADMINS },
  { route: "admit", action: "admitAction", gives: OUR_ADMIN, on: waiting, body: { role: "viewer" } },
  { route: "decline", action: "declineAction", gives: OUR_ADMIN, on: waiting },
  { route: "listInvitations", gives: ADMINS },
  { route: "invite", action: "inviteAction", gives: ADMINS, body: { role: "viewer" } },
  { route: "revokeInvitation", action: "revokeInvitationAction", gives: OUR_ADMIN, on: invitation },
  { route: "listTokens", path: "/settings/tokens", gives: MEMBERS },
  { route: "createToken", action: "createTokenAction", gives: MEMBERS, body: newToken },
  {
    route: "revokeToken",
    action: "revokeTokenAction",
    gives: "401 404 404 404 ok  ok  404",
    on: async ({ callers }) => ({
      id: (await callers["granted operator"].api("POST", "/tokens", newToken)).body.id,
    }),
  },

  { route: "listTeams", gives: ADMINS },
  { path: "/settings/teams", gives: ADMIN_PAGE },
  { route: "createTeam", action: "createTeamAction", gives: ADMINS, body: () => ({ name: randomUUID() }) },
  { route: "getTeam", gives: OUR_ADMIN, on: team },
  { path: "/settings/teams/[id]", gives: OUR_ADMIN_PAGE, on: team },
  {
    route: "renameTeam",
    action: "renameTeamAction",
    gives: OUR_ADMIN,
    on: team,
    body: () => ({ name: randomUUID() }),
  },
  { route: "deleteTeam", action: "deleteTeamAction", gives: OUR_ADMIN, on: team },
  { route: "addToTeam", action: "addToTeamAction", gives: OUR_ADMIN, on: teamAndMember },
  { route: "removeFromTeam", action: "removeFromTeamAction", gives: OUR_ADMIN, on: teamAndMember },
  {
    route: "grant",
    action: "grantAction",
    gives: MANAGE_AGENT,
    on: team,
    body: ({ id }, { agentId }) => ({ subjectType: "team", subjectId: id, agentId, permission: "read" }),
    form: ({ id }, { agentId }) => ({ subject: `team:${id}`, agentId, permission: "read" }),
  },
  { route: "listGrants", gives: ADMINS, shows: AGENT_NAME },
  { path: "/settings/access", gives: ADMIN_PAGE, shows: AGENT_NAME },
  {
    route: "revokeGrant",
    action: "revokeGrantAction",
    gives: OUR_ADMIN,
    on: async (world) => ({
      id: (
        await world.ask("POST", "/grants", {
          subjectType: "team",
          subjectId: (await team(world)).id,
          agentId: world.agentId,
          permission: "read",
        })
      ).id,
    }),
  },
  { route: "listReach", gives: MANAGE_AGENT, on: agent },

  { route: "listAuditEvents", path: "/audit", gives: MEMBERS },
  { route: "signCheckpoint", action: "signCheckpointAction", gives: ADMINS },
  ...["exportAuditEvents", "getAuditChain", "getAuditKey", "getCheckpoint"].map((route) => ({
    route,
    gives: ADMINS,
  })),

  { route: "getOpenApi", path: "/", gives: MEMBERS },
  { path: "/api/freshness", gives: MEMBERS },
  { path: "/api/freshness", query: ({ id }) => `?taskId=${id}`, gives: READ_TASK, on: task },
  { path: "/[...unknown]", gives: "401 404 404 404 404 404 404" },
  { path: "/api/[[...unknown]]", gives: NOBODY },
  ...[
    "/api/health",
    "/icon.svg",
    "/apple-icon.png",
    "/manifest.webmanifest",
    "/sign-in",
    "/waiting",
    "/api/auth/sign-in",
    "/api/auth/callback/oidc",
  ].map((path) => ({ path, gives: ANYONE })),
  { path: "/join/[secret]", gives: MEMBERS, on: invitation },
  { action: "askToJoinAction", gives: MEMBERS },
  { action: "chooseThemeAction", gives: ANYONE, body: { theme: "dark" } },
  { action: "switchOrganizationAction", gives: "401 ok  ok  ok  ok  ok  404", body: { slug: "local" } },

  // These change who the callers are, or what they see, so they come last.
  { route: "startSamples", action: "startSamplesAction", gives: ADMINS },
  { action: "acceptInvitationAction", gives: MEMBERS, on: invitation },
  { action: "signOutAction", gives: ANYONE },
];

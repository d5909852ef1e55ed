import { expect } from "vitest";
import {
  addMember,
  createOrganization,
  createToken,
  firstAdministratorLinks,
  commandLineActorOf,
} from "@/lib/access";
import { MEMBER_SCOPES } from "@/lib/platform/actor";
import { runDesk } from "../support/desk";
import { eventually } from "../support/eventually";
import { OIDC, signedIn } from "../support/members";
import { artifactOf, chunk, says, status, task } from "../support/wire";
import { api, read } from "./api";

export const AGENT_SECRET = "the-fixture's-bearer-token";

/** Uses every feature that stores something, as people would. A new feature adds its step here. */
export async function makeHistory(bay, receivers) {
  const desk = runDesk(await bay.connect({ name: "Desk", streaming: false, skills: ["refund"] }));
  const credential = { kind: "bearer", token: AGENT_SECRET };
  await api("PUT", `/agents/${desk.id}/credential`, { credential });
  const people = await addPeople(desk);
  await addSettings(desk, people, receivers);

  await addVisitors(bay);
  await runTasks(desk, people);
  await runApprovals(desk, people);
  await runPushed(await bay.connect({ name: "Pusher", streaming: false, pushNotifications: true }));
  await runReport(await bay.connect({ name: "Reporter" }));
  await api("POST", "/notifications/read", {}, people.ada.token);
  await api("POST", "/audit-chain/checkpoint");
  return { agentId: desk.id, token: people.ada.token };
}

async function addPeople(agent) {
  await createOrganization({ slug: "second", name: "Second" });
  const operator = await commandLineActorOf("local");
  async function person(name, role) {
    const id = await addMember(operator, { issuer: "https://id.example", subject: name, name, role });
    const { token } = await createToken(operator, id, {
      name: "Script",
      scopes: MEMBER_SCOPES,
      expiresInDays: 366,
    });
    return { id, token };
  }
  const [ada, zoe] = [await person("Ada", "operator"), await person("Zoë", "operator")];
  await person("Vic", "viewer");
  const team = await api("POST", "/teams", { name: "Finance" });
  for (const { id } of [ada, zoe]) await api("PUT", `/teams/${team.id}/members/${id}`);
  await api("POST", "/grants", {
    subjectType: "team",
    subjectId: team.id,
    agentId: agent.id,
    permission: "operate",
  });
  await api("POST", "/grants", { subjectType: "organization", agentId: agent.id, permission: "read" });
  const spent = await api("POST", "/tokens", { name: "Spent", scopes: ["read"] });
  await api("DELETE", `/tokens/${spent.id}`);
  return { ada, zoe, team };
}

/** These exist only under sign-in, so it is on for a moment. */
async function addVisitors({ config }) {
  config.oidc = OIDC;
  await firstAdministratorLinks("second");
  await signedIn(null, { visitor: { name: "Noor", email: "noor@example.com" } });
  config.oidc = null;
}

async function addSettings({ id: agentId }, { ada, team }, { hook, device }) {
  await api("POST", "/approval-policies", {
    name: "Two for risk",
    agentId,
    minRisk: "high",
    requiredApprovals: 2,
  });
  const steps = [{ afterSeconds: 86_400, targetType: "team", targetId: team.id }];
  await api("POST", "/escalation-policies", { cause: "overdue", steps });
  await api("POST", "/channels", { name: "Alerts", format: "webhook", url: hook.url, topics: ["approvals"] });
  await api("POST", "/me/devices", { name: "Phone", subscription: device.subscription });
  await api("POST", "/inbox/views", { name: "Mine", filter: { view: "mine", q: "refund" } });
  await api("PUT", "/retention", { days: 36_500 });
  await api("PATCH", "/me/preferences", { push: ["mentions"] });
  await api("POST", "/inbox/views", { name: "Ours", teamId: team.id, filter: { view: "active" } }, ada.token);
}

const until = (path, wanted) => eventually(async () => expect(await read(path)).toMatchObject(wanted));

/** Starts a task and waits until it has a state such as "WORKING", or its first command the given fields. */
async function started(agent, text, wanted, { parts = [], token, ...more } = {}) {
  const { command } = await api(
    "POST",
    "/tasks",
    { agentId: agent.id, parts: [{ text }, ...parts], ...more },
    token,
  );
  if (typeof wanted === "string") await until(`/tasks/${command.taskId}`, { state: `TASK_STATE_${wanted}` });
  else await until(`/commands/${command.id}`, wanted);
  return { id: command.taskId, path: `/tasks/${command.taskId}`, command };
}

async function runTasks(desk, { ada, zoe }) {
  const parts = [
    { raw: Buffer.from([0, 255, 10, 13, 128]).toString("base64"), filename: "bytes.bin" },
    { data: { z: 1, a: ["日本語", "\u{1F600}", null, 0.1, 'quote " slash \\ line \n'] } },
  ];
  const finished = await started(desk, "Finish the ledger of März", "COMPLETED", { parts, token: ada.token });
  await started(desk, "Finish the follow-up", "COMPLETED", { inContextOf: finished.id });
  await started(desk, "Break down", "FAILED");
  await started(desk, "Fill in the refund", "INPUT_REQUIRED");
  await started(desk, "Drop this on the way", { status: "uncertain" });
  const refused = await started(desk, "Refuse this", { status: "failed" });
  await api("POST", `/commands/${refused.command.id}/dismiss`);

  const canceled = await started(desk, "Run until stopped", "WORKING");
  await api("POST", `${canceled.path}/cancel`);
  await until(canceled.path, { state: "TASK_STATE_CANCELED" });
  const answered = await started(desk, "Export the totals", "INPUT_REQUIRED");
  await api("POST", `${answered.path}/messages`, { parts: [{ text: "North" }] });
  await until(answered.path, { state: "TASK_STATE_COMPLETED" });

  const secret = [{ raw: Buffer.from("To be forgotten").toString("base64"), filename: "private.txt" }];
  const redacted = await started(desk, "Finish something private", "COMPLETED", { parts: secret });
  await api("POST", `${redacted.path}/redact`);

  const waiting = await started(desk, "Plan the audit", "INPUT_REQUIRED");
  await api("POST", `${waiting.path}/claim`, undefined, ada.token);
  await api("POST", `${waiting.path}/assign`, { membershipId: zoe.id });
  await api("PUT", `${waiting.path}/due`, { dueAt: "30 days" });
  await api("POST", `${waiting.path}/notes`, { body: "@Ada which region did we agree on?" }, zoe.token);
  await api("PUT", `${waiting.path}/snooze`, { until: "1h" }, zoe.token);
  await api("PUT", "/me/away", {}, zoe.token);
}

async function runApprovals(desk, { ada, zoe }) {
  async function asked(text) {
    const one = await started(desk, text, "INPUT_REQUIRED");
    await until(`/approvals?taskId=${one.id}`, { items: [{ status: "pending" }] });
    return one;
  }
  async function decide({ id: taskId }, outcome, token, change) {
    const [{ id, revision, digest, action }] = (await read(`/approvals?taskId=${taskId}`)).items;
    const decision = { outcome, revision, digest, rationale: "Checked the order.", action: change?.(action) };
    await api("POST", `/approvals/${id}/decisions`, decision, token);
  }
  const edited = await asked("Approve a risky refund");
  await decide(edited, "edit", ada.token, (action) => ({ ...action, values: { amount: 25 } }));
  await decide(edited, "approve", zoe.token);
  const rejected = await asked("Confirm the refund");
  await decide(rejected, "reject");
  for (const { path } of [edited, rejected]) await until(path, { state: "TASK_STATE_COMPLETED" });
  await decide(await asked("Approve a risky payout"), "approve", ada.token);
}

/** A task that is registered for pushes, and whose agent refers to another. */
async function runPushed(agent) {
  agent.task = task("INPUT_REQUIRED", {
    message: { ...says("q1", "Like last time?"), referenceTaskIds: ["t0"] },
  });
  agent.on.send = (call) => call.answer({ task: agent.task });
  await started(agent, "Renew the contract", "INPUT_REQUIRED");
  const registration = await agent.next("register");
  registration.answer(registration.params);
}

/** Chunks, and events that the ledger keeps in altered form: one with a file, and one with text that cannot be stored. */
async function runReport(agent) {
  const report = await started(agent, "Write the report", {});
  const call = await agent.next("send");
  const file = {
    raw: Buffer.from("region,total\nNorth,42\n").toString("base64"),
    filename: "totals.csv",
    mediaType: "text/csv",
  };
  agent.task = task("COMPLETED");
  call
    .stream(
      { task: task("WORKING", { history: [call.message] }) },
      chunk("Totals rose "),
      chunk("in every\0 region.", { lastChunk: true }),
      artifactOf([file], { artifact: { artifactId: "totals", name: "Totals", parts: [file] } }),
      status("COMPLETED"),
    )
    .end();
  await until(report.path, { state: "TASK_STATE_COMPLETED" });
}

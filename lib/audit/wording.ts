import { plural } from "@/lib/platform/plural";
import type { Action, ChainedFact, Details, Names } from "./chain";
import { describeChanges } from "./describe-changes";

export const KINDS = ["tasks", "approvals", "ownership", "agents", "people", "access", "operations"] as const;
export type Kind = (typeof KINDS)[number];

/** What a filter calls it, and what follows the actor's name in a row. */
type Wording<A extends Action> = [
  kind: Kind,
  label: string,
  say: (fact: Details<A>, names: Required<Names>) => string,
];

const ROLES: Record<string, string> = {
  admin: "an administrator",
  operator: "an operator",
  viewer: "a viewer",
};
const ENDINGS: Record<string, string> = {
  TASK_STATE_COMPLETED: "completed the task",
  TASK_STATE_FAILED: "reported that the task failed",
  TASK_STATE_CANCELED: "cancelled the task",
  TASK_STATE_REJECTED: "rejected the task",
};

const OUTCOMES: Record<string, string> = {
  approve: "approved",
  reject: "rejected",
  edit: "edited",
  request_changes: "asked for changes to",
  delegate: "delegated",
};

const list = (items: string[] = []): string => items.join(", ") || "none";
const inUtc = (iso = ""): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

function grant(
  fact: Details<"grant.created" | "grant.revoked">,
  { subject, agent }: Required<Names>,
): [string, string] {
  const { subjectType, permission, skillId, ownTasksOnly } = fact;
  const who =
    subjectType === "organization" ? "everyone" : subjectType === "team" ? `the team ${subject}` : subject;
  const what = skillId ? `the skill ${skillId} of ${agent}` : agent;
  return [who, `${permission} ${what}${ownTasksOnly ? ", own tasks only" : ""}`];
}

const WORDINGS: { [A in Action]: Wording<A> } = {
  "task.started": ["tasks", "Task started", () => "started the task"],
  "task.message_sent": ["tasks", "Message sent", () => "sent a message"],
  "task.cancel_requested": ["tasks", "Cancel requested", () => "asked the agent to cancel"],
  "task.paused": [
    "tasks",
    "Task paused",
    ({ state }) => (state === "TASK_STATE_AUTH_REQUIRED" ? "paused for a sign-in" : "paused for an answer"),
  ],
  "task.finished": ["tasks", "Task finished", ({ state }) => ENDINGS[state] ?? "ended the task"],
  "task.lost": ["tasks", "Task lost", () => "lost the task"],
  "task.abandoned": ["tasks", "Task abandoned", () => "abandoned the task"],
  "task.imported": ["tasks", "Task imported", () => "began to track a task that was started elsewhere"],
  "task.rebuilt": ["tasks", "Task rebuilt", () => "rebuilt the task from its ledger"],
  "task.redacted": [
    "tasks",
    "Task redacted",
    ({ retentionDays }) =>
      retentionDays
        ? `redacted the task, which was to be kept for ${plural(retentionDays, "day")}`
        : "redacted the task",
  ],
  "task.exported": ["tasks", "Task exported", () => "exported the task"],
  "command.succeeded": ["tasks", "Command delivered", () => "delivered a command"],
  "command.failed": ["tasks", "Command not delivered", () => "did not deliver a command"],
  "command.uncertain": ["tasks", "Command uncertain", () => "could not tell whether a command arrived"],
  "command.dismissed": ["tasks", "Command dismissed", () => "dismissed a failed or uncertain command"],
  "command.resent": ["tasks", "Command sent again", () => "sent a command again"],

  "approval.opened": [
    "approvals",
    "Approval requested",
    ({ risk }) => `asked for an approval, at ${risk} risk`,
  ],
  "approval.revised": ["approvals", "Revision proposed", ({ revision }) => `proposed revision ${revision}`],
  "approval.decided": [
    "approvals",
    "Decision made",
    ({ outcome, revision, membershipId }, { subject }) =>
      `${OUTCOMES[outcome]} revision ${revision}${membershipId ? ` to ${subject}` : ""}`,
  ],
  "approval.closed": [
    "approvals",
    "Request closed",
    ({ status, lapse }) =>
      lapse === "withdrawn" ? "withdrew the request" : `closed the request as ${status}`.replace("_", " "),
  ],
  "approval.taken_back": [
    "approvals",
    "Delegation ended",
    (_, { subject }) => `took the request back from ${subject}`,
  ],
  "approval.executed": ["approvals", "Approval queued", () => "queued the approved action for the agent"],
  "approval.confirmed": ["approvals", "Action confirmed", () => "confirmed that the approved action ran"],
  "approval.unconfirmed": [
    "approvals",
    "Action not confirmed",
    () => "saw no sign that the approved action ran",
  ],
  "policy.created": ["approvals", "Policy created", ({ name }) => `created the policy ${name}`],
  "policy.changed": [
    "approvals",
    "Policy changed",
    ({ name, changes }) => `changed the policy ${name}${describeChanges(changes)}`,
  ],
  "policy.deleted": ["approvals", "Policy deleted", ({ name }) => `deleted the policy ${name}`],

  "task.claimed": ["ownership", "Task claimed", () => "claimed the task"],
  "task.assigned": ["ownership", "Task assigned", (_, { subject }) => `assigned the task to ${subject}`],
  "task.released": [
    "ownership",
    "Task released",
    (_, { actor, subject }) => (actor === subject ? "released the task" : `took the task from ${subject}`),
  ],
  "task.due_set": ["ownership", "Due time set", ({ dueAt }) => `set the task to be due at ${inUtc(dueAt)}`],
  "task.due_cleared": ["ownership", "Due time cleared", () => "cleared the task's due time"],
  "task.escalated": [
    "ownership",
    "Task escalated",
    ({ cause, step, reached = [] }, { subject }) =>
      reached.length > 0
        ? `escalated the task to ${subject} (${cause}, step ${step})`
        : `skipped ${subject} in escalating the task (${cause}, step ${step})`,
  ],
  "task.note_added": ["ownership", "Note added", () => "added a note"],
  "member.away": [
    "ownership",
    "Marked away",
    ({ until }) => (until ? `went away until ${inUtc(until)}` : "went away"),
  ],
  "member.back": ["ownership", "Marked back", () => "came back"],
  "escalation.saved": [
    "ownership",
    "Escalation policy saved",
    ({ cause, steps = [] }) => `set ${plural(steps.length, "step")} of escalation for what is ${cause}`,
  ],
  "escalation.deleted": [
    "ownership",
    "Escalation policy deleted",
    ({ cause }) => `deleted an escalation policy for what is ${cause}`,
  ],

  "agent.connected": ["agents", "Agent connected", (_, { agent }) => `connected ${agent}`],
  "agent.merged": ["agents", "Agent merged", () => "merged a second address into the agent that it leads to"],
  "agent.card_changed": ["agents", "Card changed", (_, { agent }) => `found a changed card at ${agent}`],
  "agent.endpoint_confirmed": [
    "agents",
    "Endpoint confirmed",
    ({ origin }, { agent }) => `confirmed ${origin} as the endpoint of ${agent}`,
  ],
  "agent.extensions_set": [
    "agents",
    "Extensions set",
    ({ extensions }, { agent }) => `set the extensions of ${agent} to ${list(extensions)}`,
  ],
  "agent.enabled": ["agents", "Agent enabled", (_, { agent }) => `enabled ${agent}`],
  "agent.disabled": ["agents", "Agent disabled", (_, { agent }) => `disabled ${agent}`],
  "agent.credential_set": [
    "agents",
    "Credential set",
    ({ kind, origins }, { agent }) => `set the credential of ${agent} (${kind}), for ${list(origins)}`,
  ],
  "agent.credential_removed": [
    "agents",
    "Credential removed",
    (_, { agent }) => `removed the credential of ${agent}`,
  ],
  "agent.asker_set": [
    "agents",
    "Telling who asks",
    ({ tellsWhoAsks }, { agent }) => `chose ${tellsWhoAsks ? "to" : "not to"} tell ${agent} who is asking`,
  ],
  "agent.adoption_set": [
    "agents",
    "Adopting tasks",
    ({ adoptsTasks }, { agent }) =>
      `chose ${adoptsTasks ? "to" : "not to"} adopt tasks that others start at ${agent}`,
  ],
  "agent.keys_pinned": [
    "agents",
    "Card keys pinned",
    ({ thumbprints = [] }, { agent }) =>
      `pinned ${plural(thumbprints.length, "key")} for the card of ${agent}`,
  ],

  "member.added": [
    "people",
    "Member added",
    ({ role, invitationId }, { actor, subject }) =>
      `${invitationId && actor === subject ? "joined by invitation" : `added ${subject}`} as ${ROLES[role]}`,
  ],
  "member.role_changed": [
    "people",
    "Role changed",
    ({ role, before }, { subject }) => `changed ${subject} from ${ROLES[before]} to ${ROLES[role]}`,
  ],
  "member.removed": ["people", "Member removed", (_, { subject }) => `removed ${subject}`],
  "member.signed_in": ["people", "Signed in", () => "signed in"],
  "member.signed_out": ["people", "Signed out", () => "signed out"],
  "user.disabled": ["people", "Account disabled", (_, { subject }) => `disabled the account of ${subject}`],
  "user.enabled": ["people", "Account enabled", (_, { subject }) => `enabled the account of ${subject}`],
  "join.requested": ["people", "Asked to join", () => "asked to join"],
  "join.declined": ["people", "Request declined", (_, { subject }) => `declined to admit ${subject}`],
  "invitation.created": [
    "people",
    "Invitation created",
    ({ role }) => `created an invitation for ${ROLES[role]}`,
  ],
  "invitation.revoked": ["people", "Invitation revoked", () => "revoked an invitation"],
  "team.created": ["people", "Team created", ({ name }) => `created the team ${name}`],
  "team.renamed": ["people", "Team renamed", ({ name }) => `renamed a team to ${name}`],
  "team.deleted": ["people", "Team deleted", ({ name }) => `deleted the team ${name}`],
  "team.member_added": [
    "people",
    "Added to a team",
    ({ name }, { subject }) => `added ${subject} to the team ${name}`,
  ],
  "team.member_removed": [
    "people",
    "Removed from a team",
    ({ name }, { subject }) => `removed ${subject} from the team ${name}`,
  ],

  "grant.created": ["access", "Grant given", (fact, names) => `allowed ${grant(fact, names).join(" to ")}`],
  "grant.revoked": [
    "access",
    "Grant revoked",
    (fact, names) => `revoked the grant that let ${grant(fact, names).join(" ")}`,
  ],
  "token.created": [
    "access",
    "Token created",
    ({ name, scopes }, { subject }) => `created the token ${name} for ${subject} (${list(scopes)})`,
  ],
  "token.revoked": [
    "access",
    "Token revoked",
    ({ name }, { subject }) => `revoked the token ${name} of ${subject}`,
  ],

  "organization.created": [
    "operations",
    "Organization created",
    ({ slug }) => `created the organization ${slug}`,
  ],
  "channel.created": [
    "operations",
    "Channel created",
    ({ name }) => `created the notification channel ${name}`,
  ],
  "channel.changed": [
    "operations",
    "Channel changed",
    ({ name }) => `changed the notification channel ${name}`,
  ],
  "channel.deleted": [
    "operations",
    "Channel deleted",
    ({ name }) => `deleted the notification channel ${name}`,
  ],
  "vault.rotated": [
    "operations",
    "Vault key rotated",
    ({ secrets, keyId }) => `moved ${plural(secrets, "secret")} to the vault key ${keyId}`,
  ],
  "audit.key_replaced": [
    "operations",
    "Signing key replaced",
    () => "replaced the key that signs the audit trail",
  ],
  "organization.exported": ["operations", "Organization exported", () => "exported the organization"],
  "retention.set": [
    "operations",
    "Retention set",
    ({ days }) => `set finished tasks to be kept ${days ? `for ${plural(days, "day")}` : "for ever"}`,
  ],
  "job.retried": ["operations", "Job retried", ({ topic }) => `tried the failed job ${topic} again`],
  "store.restored": [
    "operations",
    "Backup restored",
    ({ takenAt, copy }) =>
      `${copy ? "began to run on a copy of the store" : "restored the backup"} of ${inUtc(takenAt)}`,
  ],
  "task.released_after_restore": [
    "operations",
    "Released after a restore",
    () => "released the task after a restore",
  ],
  "audit.exported": [
    "operations",
    "Audit trail exported",
    ({ format }) => `exported the audit trail as ${format === "csv" ? "CSV" : "JSON Lines"}`,
  ],
};

const isAction = (action: string): action is Action => Object.hasOwn(WORDINGS, action);

export const ACTIONS = Object.keys(WORDINGS).filter(isAction);

export function actionsOf(actionOrKind: string): Action[] {
  return ACTIONS.filter((action) => action === actionOrKind || WORDINGS[action][0] === actionOrKind);
}

export function labelOf(action: Action): string {
  return WORDINGS[action][1];
}

type Stored = Pick<ChainedFact, "action" | "actorType" | "details" | "names">;

export function actorName({ actorType, names }: Stored): string {
  return names.actor ?? { user: "Someone", agent: "An agent", system: "Taskbay" }[actorType];
}

/** A fact is never deleted, so one may carry an action that this release does not have. */
export function summaryOf({ action, details, names }: Stored): string {
  return isAction(action) ? say(action, details, names) : action;
}

function say<A extends Action>(action: A, details: Details<A>, names: Names): string {
  return WORDINGS[action][2](details, {
    actor: "",
    token: "",
    agent: "an agent",
    subject: "someone",
    ...names,
  });
}

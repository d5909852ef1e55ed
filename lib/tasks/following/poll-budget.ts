import { TASK_STATES, type TaskState } from "@/lib/model/states";
import { type Db, db, prepared, type Sql, sql } from "@/lib/platform/db";
import { runtime } from "@/lib/platform/runtime";
import type { TaskRow } from "../find-task";
import type { TaskSubscription } from "./entities";

/**
 * Keeps polling within an agent's budget, across workers. A poll that finds the budget spent books the next
 * free turn and sleeps until then, so the cost of a poll does not grow with the number of tasks in line.
 */

/** Shares of A2A_POLLS_PER_SECOND. Each group has its own, so that thousands of waiting tasks delay no running one. */
const BUDGET_SHARES = { running: 0.8, sign_in: 0.1, waiting: 0.1 };
export type PollGroup = keyof typeof BUDGET_SHARES;

/** After a quiet time, the polls of this many seconds may be made at once. */
const BURST = sql`interval '10 seconds'`;
const RECOUNT_DUE = sql`recounted_at < now() - interval '1 minute' and greatest(running, sign_in, waiting) > now() + ${BURST}`;
/** After downtime all booked turns lie in the past, and must not be taken together. */
const TURN_VALID_MS = 5000;
const MAX_RETRY_AFTER_MS = 3_600_000;

type AgentRef = Pick<TaskRow, "organizationId" | "agentId">;

const msUntil = (time: Sql): Sql => sql`(extract(epoch from ${time} - now()) * 1000)::float8`;

export function pollGroupOf(state: TaskState): PollGroup {
  if (state === "TASK_STATE_AUTH_REQUIRED") return "sign_in";
  return state === "TASK_STATE_INPUT_REQUIRED" ? "waiting" : "running";
}

/** How long the task must wait before its agent is asked. After a push or a sweep, only for Retry-After. */
export async function waitForTurn(task: TaskRow, { id, paced }: TaskSubscription): Promise<number> {
  const { quietMs, turnMs, recountDue } = await db().queryOne(
    prepared(sql<{ quietMs: number; turnMs: number | null; recountDue: boolean }>`
      select ${retryAfterLeft(task)} as quiet_ms, ${msUntil(sql`turn_at`)} as turn_ms,
        exists (select from poll_budgets where id = ${task.agentId} and ${RECOUNT_DUE}) as recount_due
      from task_subscriptions where id = ${id}`),
  );
  if (quietMs > 0) return quietMs;
  if (!paced) return 0;
  if (turnMs !== null && turnMs > -TURN_VALID_MS) return Math.max(0, turnMs);

  if (recountDue) await freeUnusedTurns(task);
  const group = pollGroupOf(task.projection.state);
  const booked = sql.ref(group);
  const spacing = spacingIn(group);
  const [turn] = await db().query(
    prepared(sql<{ ms: number }>`
    with turn as (
      insert into poll_budgets as b (id, organization_id, ${booked})
      values (${task.agentId}, ${task.organizationId}, now() + ${spacing})
      on conflict (id) do update set ${booked} = greatest(b.${booked}, now()) + ${spacing}
      returning ${booked} - ${BURST} as at)
    update task_subscriptions set turn_at = turn.at from turn where id = ${id} and turn.at > now()
    returning ${msUntil(sql`turn_at`)} as ms`),
  );
  return turn?.ms ?? 0;
}

export function secondsPerPoll(group: PollGroup): number {
  return 1 / (runtime().config.pollsPerSecond * BUDGET_SHARES[group]);
}

function spacingIn(group: PollGroup): Sql {
  return sql`${secondsPerPoll(group)}::float8 * interval '1 second'`;
}

/** A task that is answered leaves its turn unused. Once a minute each line is cut back to those who are still in it. */
async function freeUnusedTurns({ organizationId, agentId }: AgentRef): Promise<void> {
  const cutBack = (
    group: PollGroup,
  ): Sql => sql`${sql.ref(group)} = case when ${sql.ref(group)} is not null then least(${sql.ref(group)}, (
    select now() + ${BURST} + count(*) * ${spacingIn(group)}
    from tasks t join task_subscriptions s on s.task_id = t.id
    where t.organization_id = ${organizationId} and t.agent_id = ${agentId} and t.terminal_at is null
      and s.turn_at > now() and t.state = any(${TASK_STATES.filter((state) => pollGroupOf(state) === group)}::text[]))) end`;
  await db().query(sql`
    update poll_budgets set recounted_at = now(), ${cutBack("running")}, ${cutBack("sign_in")}, ${cutBack("waiting")}
    where id = ${agentId} and ${RECOUNT_DUE}`);
}

/** Makes the next round an ordinary poll, unless news has woken the task meanwhile. */
export async function spendTurn({ id }: TaskSubscription): Promise<void> {
  await db().query(
    prepared(sql`
    update task_subscriptions set paced = true, turn_at = null
    where id = ${id} and available_at is null and (not paced or turn_at is not null)`),
  );
}

/** The milliseconds for which the agent still wants to be left alone. */
export function retryAfterLeft({ agentId }: AgentRef): Sql<number> {
  return sql`greatest(0, (select ${msUntil(sql`quiet_until`)} from poll_budgets where id = ${agentId}))`;
}

/** Retry-After holds for all that Taskbay asks the agent of its own accord. Commands are not held back. */
export async function honorRetryAfter(
  db: Db,
  { agentId, organizationId }: AgentRef,
  ms: number,
): Promise<void> {
  if (ms === 0) return;
  await db.query(sql`
    insert into poll_budgets as b (id, organization_id, quiet_until)
    values (${agentId}, ${organizationId}, now() + ${Math.min(ms, MAX_RETRY_AFTER_MS)}::float8 * interval '1 millisecond')
    on conflict (id) do update set quiet_until = greatest(b.quiet_until, excluded.quiet_until)`);
}

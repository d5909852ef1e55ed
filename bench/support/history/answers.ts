import { READERS } from "./company";
import { MODELS } from "./models";

/** What each list should hold, by the plan of the company and with none of the product's queries. */

const PAGE = 50;
const COUNTED = 1000;

const modelsThat = (holds) => `model = any('{${Object.keys(MODELS).filter((name) => holds(MODELS[name]))}}')`;
const ENDED = modelsThat(({ ends }) => ends);
const WAITS = modelsThat(({ ends, kind }) => kind && !ends);

/** Tasks are 86 seconds apart, far more than the models' own steps, so their numbers order what began to wait. */
const URGENCY = `least(due_at, case when model = 'approving' then at + interval '7 days' end) nulls last,
  not (${WAITS}), n`;
const SNOOZED = "model = 'snoozed' and mine";
const VIEWS = {
  "needs-you": [`${WAITS} and (model <> 'claimed' or mine) and not (${SNOOZED})`, URGENCY],
  mine: [`not ${ENDED} and mine`, URGENCY],
  overdue: [`not ${ENDED} and due_at < now()`, URGENCY],
  snoozed: [SNOOZED, URGENCY],
  active: [`not ${ENDED}`, "n desc"],
  done: [ENDED, "ended_at::timestamptz(3) desc, n desc"],
  all: ["true", "n desc"],
};
const STATUSES = {
  waiting: `${WAITS} and model <> 'refused'`,
  trouble: "model = 'refused'",
  failed: "model = 'failed'",
  canceled: "model = 'canceled'",
};

export function answersFor(query, reader) {
  const number = Object.keys(READERS).indexOf(reader);
  const { reads } = READERS[reader];
  const tasks = (where) => `(
    select *, person = ${number} as mine,
      case when not ${ENDED} then (select due_at from task_assignments where task_id = p.id) end as due_at
    from bench.plan p where ${reads} and ${where}) p`;
  const having = (q = "") =>
    q
      .split(" ")
      .map((word) => `words like '%${word}%'`)
      .join(" and ");
  const page = async (rows, order) =>
    (await query(`${rows} order by ${order} limit ${PAGE}`)).map(({ id }) => id);

  const counted = new Map();
  const count = async (q) => {
    const capped = Object.entries(VIEWS).map(
      ([view, [where]]) =>
        `(select count(*)::int from (select from ${tasks(having(q))} where ${where} limit ${COUNTED}) t) as "${view}"`,
    );
    return (await query(`select ${capped}`))[0];
  };

  return {
    counts: (q) => counted.get(q) ?? counted.set(q, count(q)).get(q),

    inbox: ({ view, q, owner }, where = "true") =>
      page(
        `select id from ${tasks(`${having(q)} and ${where}`)}
        where ${VIEWS[view][0]} and ${owner ? "mine and model in ('answered', 'claimed')" : "true"}`,
        VIEWS[view][1],
      ),

    tasks: ({ status, q, agentId }, where = "true") =>
      page(
        `select id from ${tasks(`${having(q)} and ${where}`)}
        where ${STATUSES[status] ?? "true"} and ${agentId ? `agent_id = '${agentId}'` : "true"}`,
        "n desc",
      ),

    audit: ({ action }, where = "true") =>
      page(
        `select id from security_audit_events where ${where} and ${action ? `action = '${action}'` : "true"}
          and agent_id = any(array(select id from bench.agents where ${reads}))`,
        "sequence desc",
      ),
  };
}

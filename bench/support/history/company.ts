import { createHash } from "node:crypto";
import { MODELS } from "./models";

/**
 * One company, which starts 1,000 tasks a day: a large store is a small one some years later. The schema `bench`
 * holds its plan, from which both the rows and the right answers follow.
 */

export const AGENTS = 50;
const [COLLEAGUES, TEAMS] = [60, 10];

/** Half of the last day's tasks are open. Of the older ones, this share never ends, so open work grows too. */
const FORGOTTEN = 0.005;

/** The last agent, and the rare word, have this many tasks however large the store is, spread over all its time. */
const FEW = 100;

/** By the agents' rank in use. Neither operator may read the busiest. */
export const READERS = {
  administrator: { token: "taskbay_bench_0", reads: "true" },
  "20 agents": { token: "taskbay_bench_1", reads: "rank % 2 = 0 and rank <= 40" },
  "1 agent": { token: "taskbay_bench_2", reads: `rank = ${AGENTS}` },
};

/** Which tasks have each of the words that are searched for. */
const WORDS = {
  the: "true",
  report: "random() < 0.2",
  invoice: "random() < 0.01",
  refund: "rank = 1",
  zeppelin: `n % (size / ${FEW}) = 1`,
};

function pickModel(stage) {
  const hundred = Object.entries(MODELS).flatMap(([name, model]) => Array(model[stage] ?? 0).fill(name));
  return `('{${hundred}}'::text[])[1 + floor(random() * 100)]`;
}

/** The readers are the first people. Colleagues reach agents through their teams, and the readers directly. */
export function peopleSql() {
  const readers = Object.values(READERS);
  const grant = `insert into access_grants (id, organization_id, subject_type, subject_id, agent_id, permission)`;
  return `
    create schema bench;
    create table bench.agents as select id, organization_id, row_number() over (order by id)::int as rank from agents;
    create table bench.people as
      select 0 as number, id, user_id, organization_id from memberships
      union all select number, gen_random_uuid(), gen_random_uuid(), organization_id
      from memberships, generate_series(1, ${readers.length + COLLEAGUES - 1}) number;
    create table bench.teams as
      select number, gen_random_uuid() as id, organization_id from memberships, generate_series(0, ${TEAMS - 1}) number;

    insert into users (id, display_name) select user_id, 'Person ' || number from bench.people where number > 0;
    insert into external_identities (id, user_id, issuer, subject)
      select id, user_id, 'https://id.example', number from bench.people where number > 0;
    insert into memberships (id, organization_id, user_id, role)
      select id, organization_id, user_id, 'operator' from bench.people where number > 0;
    insert into teams (id, organization_id, name) select id, organization_id, 'Team ' || number from bench.teams;
    insert into team_memberships (id, organization_id, team_id, membership_id)
      select p.id, p.organization_id, team.id, p.id from bench.people p
      join bench.teams team on team.number = (p.number - ${readers.length}) % ${TEAMS};
    ${grant} select gen_random_uuid(), a.organization_id, 'team', team.id, a.id, 'operate'
      from bench.agents a join bench.teams team on team.number = rank % ${TEAMS};
    ${readers
      .map(
        ({ token, reads }, number) => `
      ${grant} select gen_random_uuid(), a.organization_id, 'membership', p.id, a.id, 'operate'
        from bench.agents a, bench.people p where p.number = ${number} and p.number > 0 and ${reads};
      insert into api_tokens (id, organization_id, membership_id, name, token_hash, scopes_json, expires_at)
        select id, organization_id, id, 'Benchmark', '${createHash("sha256").update(token).digest("hex")}',
          '["read", "operate", "decide", "admin"]', now() + interval '1 day'
        from bench.people where number = ${number};`,
      )
      .join("")}`;
}

/** A row for each task. An agent's use falls with its rank: the first has 18% of the tasks, and the 49th 0.5%. */
export function planSql(size, modelIds) {
  const readers = Object.values(READERS);
  const starter = `case
    ${readers.map(({ reads }, number) => `when ${reads} and random() < ${number === 2 ? 0.5 : 0.1} then ${number}`).join(" ")}
    else ${readers.length} + rank % ${TEAMS} + ${TEAMS} * floor(random() * ${COLLEAGUES / TEAMS})::int end`;
  const words = Object.entries(WORDS).map(([word, has]) => `case when ${has} then '${word}' end`);
  return `
    select setseed(0.5);
    create table bench.models as select name, t.id, t.created_at
      from json_each_text('${JSON.stringify(modelIds)}') model (name, id) join tasks t on t.id = model.id::uuid;
    create unlogged table bench.plan as
    with ranked as materialized (
      select n, size, now() - (size - n + 20) * interval '86.4 seconds' as at,
        case when n % (size / ${FEW}) = 0 then ${AGENTS} else floor(${AGENTS} ^ random())::int end as rank
      from (values (${size})) store (size), generate_series(1, size) n),
    drawn as materialized (
      select n, at, rank, lpad(to_hex((extract(epoch from at) * 1000)::bigint), 12, '0') as stamp, ${starter} as person,
        case when n > size - 1000 and random() < 0.5 then ${pickModel("current")}
          when random() < ${FORGOTTEN} then ${pickModel("forgotten")} else ${pickModel("over")} end as model,
        concat_ws(' ', ${words}) as words, at + random() * interval '25 minutes' as ended_at
      from ranked)
    select drawn.*, (stamp || right(replace(m.id::text, '-', ''), 20))::uuid as id, m.id as model_id,
      at - m.created_at as shift, a.id as agent_id, p.id as membership_id, p.user_id
    from drawn join bench.models m on m.name = model join bench.agents a using (rank)
    join bench.people p on p.number = person order by n;
    analyze bench.plan`;
}

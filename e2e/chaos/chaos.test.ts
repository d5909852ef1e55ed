import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { nullIfSlowerThan } from "@/lib/platform/deadline";
import { eventually } from "../support/eventually";
import { CountingAgent } from "./agent";
import { Callers } from "./callers";
import { takeoverSeconds, withFaults } from "./faults";
import { startFleet } from "./fleet";
import { People } from "./people";
import { randomFor } from "./random";
import { ToolClients } from "./tool-clients";
import { awaitAgreement, judge } from "./verdict";
import { buildWithoutLeaseCheck } from "./without-lease-check";

/** docs/reference/performance.md describes this run. */

const { CHAOS, CHAOS_SEED, CHAOS_TASKS, CHAOS_WITHOUT_LEASE_CHECK } = process.env;
const full = CHAOS === "full";
const plan = {
  seed: CHAOS_SEED ?? "1",
  tasks: Number(CHAOS_TASKS ?? (full ? 2000 : 60)),
  leaseSeconds: full ? 10 : 3,
  starters: full ? 8 : 4,
};

async function outsidersToken(fleet) {
  const answer = async (line) => JSON.parse((await fleet.run(...line.split(" "), "--json")).stdout);
  const { id } = await answer(
    "member add --issuer https://id.example --subject out --name Outsider --role operator",
  );
  return (await answer(`token create --member ${id} --scopes read`)).token;
}

test(
  "the promises hold while processes, the database and connections fail",
  { timeout: 300_000 + plan.tasks * 1000 },
  async () => {
    const began = performance.now();
    const workerBin = CHAOS_WITHOUT_LEASE_CHECK ? await buildWithoutLeaseCheck() : undefined;
    const agent = await new CountingAgent(plan).start();
    const fleet = await startFleet({ ...plan, workerBin }, onTestFinished);
    const people = new People(plan.seed, fleet.webs, agent);
    onTestFinished(() => ((people.present = agent.lingering = false), agent.stop()));
    const agentId = (await people.ask("POST", "/agents", { cardUrl: agent.cardUrl })).body.id;
    const token = outsidersToken(fleet);
    const callers = await new Callers(plan.seed, people).connect();
    const toolClients = await new ToolClients(plan.seed, people).connect();
    onTestFinished(toolClients.server.close);

    const lingering = Array.from({ length: 12 }, (_, at) => `Linger ${at + 1}`);
    for (const title of lingering) await people.start(agentId, title);
    await eventually(() => expect(agent.jobs.size).toBe(lingering.length));
    const takeover = await takeoverSeconds(fleet.workers, () =>
      lingering.map((title) => agent.jobs.get(title)),
    );

    const prying = people.pry(await token);
    const random = randomFor(plan.seed, "kinds");
    const titles = Array.from(
      { length: plan.tasks - lingering.length },
      (_, at) => `${random.pick(["Approve", "Approve", "Ask", "Report"])} ${lingering.length + at + 1}`,
    ).values();
    const [attending, calling] = [[], await toolClients.killDuringEach(fleet.webs[1])];
    const startEachSecond = async () => {
      for (const title of titles) {
        const [task] = await Promise.all([people.start(agentId, title), sleep(1000)]);
        attending.push(people.attend(task));
        calling.push(attending.length % 2 === 0 ? callers.put() : toolClients.put());
      }
    };
    const faults = await withFaults(plan, fleet, agent, () =>
      Promise.all(Array.from({ length: plan.starters }, startEachSecond)),
    );
    agent.lingering = false;

    const limitMs = full ? 300_000 : 150_000;
    await Promise.all([
      awaitAgreement(people, agent, limitMs),
      nullIfSlowerThan(Promise.all(calling), limitMs),
    ]);
    people.present = false;
    const [outsidersLooks] = await Promise.all([prying, ...attending, ...calling]);
    await Promise.all(fleet.workers.map((worker) => worker.end("stop")));
    const { broken, ...outcome } = await judge(people, agent, fleet);
    const { broken: atTool, ...toolCalls } = toolClients.judge();
    broken.push(...(await callers.judge(fleet)), ...atTool);
    await Promise.all(fleet.webs.map((web) => web.end()));

    const [{ uncertain }] = await fleet.query(
      "select count(*)::int as uncertain from security_audit_events where action = 'command.uncertain'",
    );
    console.table({
      ...plan,
      ...faults,
      answers: people.answers.all,
      answersOf503: people.answers.unavailable,
      outsidersLooks,
      approvals: [...people.tasks.values()].flatMap(({ approvals }) => approvals).length,
      calls: callers.calls.length,
      ...toolCalls,
      ...toolClients.hits,
      messagesAtAgent: agent.received.length,
      commandsEverUncertain: uncertain,
      ...outcome,
      takeoverSeconds: Number(takeover.toFixed(1)),
      errorsLogged: fleet.complaints.length,
      broken: broken.length,
      seconds: Math.round((performance.now() - began) / 1000),
    });
    if (fleet.complaints.length > 0) console.log(fleet.complaints.slice(0, 10).join("\n"));

    expect(broken.slice(0, 20)).toEqual([]);
    // Otherwise a Taskbay that called everything uncertain would pass, or a run in which nothing went wrong.
    expect(outcome.converged).toBeGreaterThan(plan.tasks * (full ? 0.9 : 0.6));
    expect(toolCalls.toolCallsSettled).toBeGreaterThan(toolCalls.toolCalls / 3);
    expect(Math.min(...Object.values({ ...faults, ...toolClients.hits }))).toBeGreaterThan(0);
    if (full) expect(fleet.complaints).toEqual([]);
    // The short run shares its machine, so there only the takeover counts and not its time.
    if (full) expect(takeover).toBeLessThan(15);
  },
);

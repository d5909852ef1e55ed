import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/eventually";
import { randomFor } from "./random";

/** Does harm for as long as `work` takes. Returns the counts once everything is up again. */
export async function withFaults({ seed, leaseSeconds }, { cluster, webs, workers }, agent, work) {
  const counts = { workersKilled: 0, workersFrozen: 0, websKilled: 0, databaseRestarts: 0 };
  const over = new AbortController();

  async function repeat(name, [least, most], fault) {
    const random = randomFor(seed, name);
    const rest = () => sleep(random.between(least, most) * 1000, true, over).catch(() => false);
    while (await rest()) await fault(random);
  }

  /** A process suffers one fault at a time. */
  const afflicted = new Set();
  async function afflict(members, random, fault) {
    const member = random.pick(members.filter((one) => !afflicted.has(one)));
    afflicted.add(member);
    await fault(member).finally(() => afflicted.delete(member));
  }
  // The first of each kind is never killed, since a restart would hide what a process loses a little at a time.
  const kill = (member) => member.end().then(() => member.start());

  agent.cutting = true;
  const faults = [
    repeat("database", [3, 7], async (random) => {
      counts.databaseRestarts++;
      await cluster.halt(random.pick(["immediate", "fast"]));
      await cluster.resume();
    }),
    repeat("kills", [4, 8], (random) => (counts.workersKilled++, afflict(workers.slice(1), random, kill))),
    repeat("freezes", [2, 5], (random) =>
      afflict(workers, random, async (member) => {
        counts.workersFrozen++;
        member.signal("SIGSTOP");
        await sleep(leaseSeconds * random.between(1300, 1700));
        member.signal("SIGCONT");
      }),
    ),
    repeat("webs", [5, 10], (random) => (counts.websKilled++, afflict(webs.slice(1), random, kill))),
    repeat("streams", [1, 2], () => agent.cutStreams(0.05)),
  ];
  await Promise.race([work(), ...faults]).finally(() => (over.abort(), Promise.allSettled(faults)));
  await Promise.all(faults);
  agent.cutting = false;
  return { ...counts, connectionsCut: agent.cuts };
}

/** Kills a worker that holds streams, and returns the seconds until the agent has a listener on each of them again. */
export async function takeoverSeconds(workers, jobs) {
  const unheard = () => jobs().filter(({ listeners }) => listeners.size === 0);
  const allHeard = () =>
    eventually(() => {
      if (unheard().length > 0) throw new Error(`${unheard().length} streams have no listener.`);
    });
  for (const worker of workers) {
    await allHeard();
    const killedAt = performance.now();
    await worker.end();
    await sleep(200);
    const orphans = unheard().length;
    await allHeard();
    const seconds = (performance.now() - killedAt) / 1000;
    await worker.start();
    if (orphans > 0) return seconds;
  }
  throw new Error("No worker held a stream.");
}

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { says } from "../../e2e/support/wire";
import { startTasks } from "./tasks";
import { cpuMs, megabytes } from "./usage";

export function askQuestions({ taskbay, agents, agentIds }, count) {
  agents.on("message", (job) => job.enter("INPUT_REQUIRED", says(randomUUID(), "Which region?")));
  return startTasks(taskbay, agents, agentIds, count);
}

/** What the named processes use in consecutive rounds while nobody does anything. */
export async function watchIdle(stage, { taskbay, agents }, processes, roundMs, atMost = {}) {
  const names = Object.keys(processes);
  const read = () => ({
    ...Object.fromEntries(names.map((name) => [name, cpuMs(processes[name])])),
    asked: (agents.calls.GetTask ?? 0) + (agents.calls.ListTasks ?? 0),
    memory: [...new Set([taskbay.web, taskbay.worker])].reduce((sum, { pid }) => sum + megabytes(pid), 0),
  });
  const readings = [read()];
  while (readings.length <= stage.rounds) readings.push(await sleep(roundMs).then(read));

  const perSecond = (keys) =>
    readings
      .slice(1)
      .map(
        (after, at) => keys.reduce((sum, key) => sum + after[key] - readings[at][key], 0) / (roundMs / 1000),
      );
  const cpu = (keys) => ({ samples: perSecond(keys).map((ms) => ms / 10), unit: "% of a core" });
  const all = cpu(names);
  const mean = all.samples.reduce((sum, share) => sum + share) / stage.rounds;
  const growth = (100 * readings.at(-1).memory) / readings[0].memory - 100;
  return [
    { what: "All processes, over the whole time", ...all, samples: [mean], atMost: atMost.cpu },
    { what: "The same, round by round", ...all },
    ...names.map((name) => ({ what: `Of that, ${name}`, ...cpu([name]) })),
    { what: "Polls and sweeps", samples: perSecond(["asked"]), unit: "a second" },
    { what: "Memory of web and worker", samples: readings.map(({ memory }) => memory), unit: "MB" },
    { what: "Its growth", samples: [growth], unit: "%", atMost: atMost.growth },
  ];
}

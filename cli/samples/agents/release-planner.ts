import type { SampleInput, Sample } from "../sample";
import type { ScriptSteps } from "../steps";

const QUESTION = "Which region should the canary use?";
const MAX_REGION_LENGTH = 100;

export const releasePlanner: Sample = {
  slug: "release-planner",
  name: "Release planner",
  description:
    "Sample agent: asks you one question, then writes a scripted rollout plan. It deploys nothing.",
  skill: {
    name: "Plan a release",
    description: "Pauses to ask for a canary region, then returns a sample plan as Markdown and as JSON.",
    examples: ["Plan the next release", "Draft a canary rollout for the checkout service"],
  },
  outputModes: ["text/markdown", "application/json"],
  behaviour: { kind: "task", start: (steps) => steps.ask(QUESTION), resume: writePlan },
};

async function writePlan(steps: ScriptSteps, reply: SampleInput): Promise<void> {
  const region = reply.text.replace(/\s+/g, " ");
  // The plan is streamed a few words at a time, so a pasted page would keep the task busy for minutes.
  if (region === "" || region.length > MAX_REGION_LENGTH) {
    return steps.ask(`${QUESTION} Answer with a short name, such as eu-west.`);
  }

  await steps.streamMarkdown("plan.md", planFor(region));
  await steps.attachData("plan.json", {
    sample: true,
    canaryRegion: region,
    stages: [
      { region, trafficPercent: 5, holdMinutes: 30 },
      { region, trafficPercent: 50, holdMinutes: 60 },
      { region: "all", trafficPercent: 100, holdMinutes: 0 },
    ],
  });
}

function planFor(region: string): string {
  return `# Sample release plan

The canary runs in **${region}**. This is sample data: nothing is deployed.

1. Send 5% of the region's traffic to the canary for 30 minutes.
2. Raise it to 50% for an hour, if errors stay level.
3. Release to all regions.
`;
}

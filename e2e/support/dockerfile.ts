import { readFileSync } from "node:fs";

export const DOCKERFILE = readFileSync(new URL("../../Dockerfile", import.meta.url), "utf8");

const stages = DOCKERFILE.replaceAll("\\\n", "").split(/^FROM .*/m);
const reader = (stage) => (instruction) =>
  [...stage.matchAll(new RegExp(`^${instruction} (.*)`, "gm"))].map(([, rest]) => rest);

/** Each gives what follows an instruction, every time that its stage has it. */
export const [inBuild, inImage] = stages.slice(1).map(reader);

// What the sdk-v1 peer does with a task. A word anywhere in the text picks the script.
//   First message only: "approve" pauses, "auth" asks to sign in, "report" streams a draft and then asks.
//   Any message: "forever" works until canceled, files are listed, "slow" streams, "big" sends 5 MiB.
// Anything else is echoed. "direct" never gets here, because it makes no task.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

const CHUNK_INTERVAL_MS = 200;
const SLOW_CHUNKS = ["c0 ", "c1 ", "c2 ", "c3 ", "c4 "];
const REPORT_CHUNKS = [
  "# Quarterly report\n\n",
  "Totals rose ",
  "in every region.\n\n",
  "| Region | Total |\n| --- | ---: |\n",
  "| North | 42 |\n",
  "| South | 37 |\n",
  "| West | 29 |\n\n",
  "The export covers ",
  "one region.\n\n",
  "End of draft.",
];

export function textOf(message) {
  return message.parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("");
}

export async function startTask(turn, message) {
  const text = textOf(message);
  if (text.includes("approve")) return turn.status("INPUT_REQUIRED", "Refund order A-17?");
  if (text.includes("auth")) return turn.status("AUTH_REQUIRED", "Sign in first");
  if (text.includes("report")) return draftReport(turn);
  return answer(turn, message);
}

export async function resumeTask(turn, reply, task) {
  console.log("TOOL_RAN", textOf(reply));
  const hasDraft = task.artifacts.some(({ artifactId }) => artifactId === "report");
  return hasDraft ? exportReport(turn, textOf(reply)) : answer(turn, reply);
}

async function answer(turn, message) {
  const text = textOf(message);
  if (text.includes("forever")) return once(turn.signal, "abort");

  const files = message.parts.filter(({ content }) => content?.$case === "raw" || content?.$case === "url");
  if (files.length > 0) output(turn, files.map(describeFile).join("\n"));
  else if (text.includes("slow")) await stream(turn, { artifactId: "out" }, SLOW_CHUNKS);
  else if (text.includes("big")) output(turn, "x".repeat(5 * 1024 * 1024));
  else output(turn, `echo: ${text}`);
  turn.status("COMPLETED");
}

async function draftReport(turn) {
  await stream(turn, { artifactId: "report", name: "report.md" }, REPORT_CHUNKS, "text/markdown");
  turn.status("INPUT_REQUIRED", "Which region should the export cover?");
}

function exportReport(turn, region) {
  const raw = Buffer.from(`region,total\n${region},42\n`).toString("base64");
  turn.artifact({
    artifactId: "export",
    name: "export.csv",
    parts: [{ raw, filename: "export.csv", mediaType: "text/csv" }],
  });
  turn.status("COMPLETED");
}

// A file sent as a link is never fetched, so none of its bytes arrive.
function describeFile({ filename, content }) {
  return `${filename}:${content.$case === "raw" ? content.value.length : 0}`;
}

function output(turn, text) {
  turn.artifact({ artifactId: "out", parts: [{ text }] });
}

async function stream(turn, artifact, chunks, mediaType) {
  for (const [index, text] of chunks.entries()) {
    await sleep(CHUNK_INTERVAL_MS, undefined, { signal: turn.signal });
    turn.artifact(
      { ...artifact, parts: [{ text, mediaType }] },
      { append: index > 0, lastChunk: index === chunks.length - 1 },
    );
  }
}

import type { SampleInput, Sample } from "../sample";

export const echo: Sample = {
  slug: "echo",
  name: "Echo",
  description: "Sample agent: repeats your message and lists the files you attach, without starting a task.",
  skill: {
    name: "Repeat a message",
    description: "Answers at once with your text, and the name and size of each attached file.",
    examples: ["Hello from Taskbay", "List the files attached to this message"],
  },
  outputModes: ["text/plain"],
  behaviour: { kind: "message", answer },
};

function answer({ text, files }: SampleInput): string {
  const said = text ? `You said: ${text}` : "Your message had no text.";
  return files.length === 0 ? said : `${said}\n\nYou attached:\n\n${files.map(describeFile).join("\n")}`;
}

function describeFile({ name, bytes }: SampleInput["files"][number]): string {
  if (bytes === undefined) return `- ${name} (a link, not fetched)`;
  return `- ${name} (${bytes.toLocaleString("en-US")} ${bytes === 1 ? "byte" : "bytes"})`;
}

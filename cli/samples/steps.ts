import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { TaskArtifactUpdateEvent, TaskState } from "@a2a-js/sdk";
import { AgentEvent, type ExecutionEventBus } from "@a2a-js/sdk/server";
import { statusEvent, type TaskIds } from "./wire";

const WORD_GROUP = /\s*(?:\S+\s*){1,4}/g;
const BEATS_PER_TOOL_CALL = 4;

/** What a script can do. Each step waits before it speaks, and throws there if the task was stopped. */
export class ScriptSteps {
  hasAsked = false;

  constructor(
    private readonly bus: ExecutionEventBus,
    private readonly ids: TaskIds,
    private readonly paceMs: number,
    private readonly signal: AbortSignal,
  ) {}

  async say(text: string, ...parts: object[]): Promise<void> {
    await this.wait();
    this.bus.publish(statusEvent(this.ids, TaskState.TASK_STATE_WORKING, text, ...parts));
  }

  /** Pauses the task, so it must be the last step of its script. */
  async ask(question: string, ...parts: object[]): Promise<void> {
    await this.wait();
    this.hasAsked = true;
    this.bus.publish(statusEvent(this.ids, TaskState.TASK_STATE_INPUT_REQUIRED, question, ...parts));
  }

  /** A2A has no part for a tool call, so this uses the form that Google ADK sends. */
  async callTool(name: string, args: object, response: object): Promise<void> {
    const id = randomUUID();
    await this.wait();
    this.publishArtifact({ parts: [{ data: { id, name, args }, metadata: { adk_type: "function_call" } }] });
    await this.wait(BEATS_PER_TOOL_CALL);
    this.publishArtifact({
      parts: [{ data: { id, name, response }, metadata: { adk_type: "function_response" } }],
    });
  }

  async streamMarkdown(name: string, markdown: string, beatsPerChunk = 1): Promise<void> {
    const artifactId = randomUUID();
    const groups = markdown.match(WORD_GROUP) ?? [];
    for (const [index, text] of groups.entries()) {
      await this.wait(beatsPerChunk);
      this.publishArtifact(
        { artifactId, name, parts: [{ text, mediaType: "text/markdown" }] },
        { append: index > 0, lastChunk: index === groups.length - 1 },
      );
    }
  }

  async attachFile(filename: string, mediaType: string, content: string): Promise<void> {
    await this.wait();
    const raw = Buffer.from(content).toString("base64");
    this.publishArtifact({ name: filename, parts: [{ raw, filename, mediaType }] });
  }

  async attachData(name: string, data: object): Promise<void> {
    await this.wait();
    this.publishArtifact({ name, parts: [{ data, mediaType: "application/json" }] });
  }

  private wait(beats = 1): Promise<void> {
    return sleep(beats * this.paceMs, undefined, { signal: this.signal });
  }

  private publishArtifact(
    artifact: { artifactId?: string; name?: string; parts: object[] },
    position = { append: false, lastChunk: true },
  ): void {
    const update = { ...this.ids, ...position, artifact: { artifactId: randomUUID(), ...artifact } };
    this.bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
  }
}

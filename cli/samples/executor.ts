import { type Message, type Task, TaskState } from "@a2a-js/sdk";
import {
  AgentEvent,
  type AgentExecutor,
  type ExecutionEventBus,
  type RequestContext,
} from "@a2a-js/sdk/server";
import type { SampleInput, Sample, Script } from "./sample";
import { ScriptSteps } from "./steps";
import { agentMessage, statusEvent, statusNow, type TaskIds } from "./wire";

export class ScriptExecutor implements AgentExecutor {
  private readonly running = new Map<string, { ids: TaskIds; stop: AbortController }>();

  constructor(
    private readonly behaviour: Sample["behaviour"],
    private readonly paceMs: number,
  ) {}

  async execute(request: RequestContext, bus: ExecutionEventBus): Promise<void> {
    const { behaviour } = this;
    const { taskId, contextId, task, userMessage } = request;
    const input = readInput(userMessage);
    if (behaviour.kind === "message") {
      bus.publish(AgentEvent.message(agentMessage({ contextId }, behaviour.answer(input))));
      return;
    }

    const ids = { taskId, contextId };
    bus.publish(AgentEvent.task(workingTask(ids, task ?? { history: [userMessage], artifacts: [] })));
    await this.run(task && behaviour.resume ? behaviour.resume : behaviour.start, input, ids, bus);
  }

  async cancelTask(taskId: string, bus: ExecutionEventBus): Promise<void> {
    const run = this.running.get(taskId);
    if (!run) return;
    run.stop.abort();
    bus.publish(statusEvent(run.ids, TaskState.TASK_STATE_CANCELED));
  }

  isRunning(taskId: string): boolean {
    return this.running.has(taskId);
  }

  /** Leaves the tasks as they are: the next start fails them, as it has to after a crash anyway. */
  stopAll(): void {
    for (const { stop } of this.running.values()) stop.abort();
  }

  private async run(script: Script, input: SampleInput, ids: TaskIds, bus: ExecutionEventBus): Promise<void> {
    const stop = new AbortController();
    const steps = new ScriptSteps(bus, ids, this.paceMs, stop.signal);
    this.running.set(ids.taskId, { ids, stop });
    try {
      await script(steps, input);
      if (!steps.hasAsked) bus.publish(statusEvent(ids, TaskState.TASK_STATE_COMPLETED));
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      this.running.delete(ids.taskId);
    }
  }
}

function workingTask(ids: TaskIds, { history, artifacts }: Pick<Task, "history" | "artifacts">): Task {
  const status = statusNow(ids, TaskState.TASK_STATE_WORKING);
  return { id: ids.taskId, contextId: ids.contextId, status, history, artifacts, metadata: undefined };
}

function readInput({ parts, metadata }: Message): SampleInput {
  const texts: string[] = [];
  const files: SampleInput["files"] = [];
  for (const { content, filename } of parts) {
    const name = filename || "unnamed file";
    if (content?.$case === "text") texts.push(content.value);
    if (content?.$case === "raw") files.push({ name, bytes: content.value.length });
    if (content?.$case === "url") files.push({ name, bytes: undefined });
  }
  const data: unknown = parts.find(({ content }) => content?.$case === "data")?.content?.value;
  return { text: texts.join("\n").trim(), data, approved: !!metadata?.approval, files };
}

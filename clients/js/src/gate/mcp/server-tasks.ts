import { isPlainObject } from "../../json.js";
import { field } from "../field.js";
import type { ApprovedCall, Approver } from "./approver.js";
import type { JsonObject, Reply } from "./protocol.js";

/**
 * A server may answer a call with a task, whose result the client fetches later: by `tasks/result` in 2025-11-25, and
 * by `tasks/get` in the extension that replaced it. That is the result to report.
 */
export class ServerTasks {
  readonly #approver: Approver;
  readonly #callsByTask = new Map<unknown, ApprovedCall>();

  constructor(approver: Approver) {
    this.#approver = approver;
  }

  /** Returns whether the reply is a task. */
  follow(call: ApprovedCall, { result }: Reply): boolean {
    const taskId =
      field(result, "resultType") === "task" ? field(result, "taskId") : field(result, "task", "taskId");
    if (taskId !== undefined) this.#callsByTask.set(taskId, call);
    return taskId !== undefined;
  }

  /** For a request that may bring the result of a followed task: what to make of its reply. */
  finisherFor({ method, params }: JsonObject): ((reply: Reply) => Reply) | undefined {
    const taskId = field(params, "taskId");
    const call = this.#callsByTask.get(taskId);
    if (!call || (method !== "tasks/result" && method !== "tasks/get")) return undefined;
    const finish = (reply: Reply): Reply => {
      this.#callsByTask.delete(taskId);
      return this.#approver.finish(call, reply);
    };
    if (method === "tasks/result") return finish;
    return (reply) => {
      const task = reply.result;
      if (!isPlainObject(task) || !(task.result || task.error)) return reply;
      return { result: { ...task, ...finish({ result: task.result, error: task.error }) } };
    };
  }
}

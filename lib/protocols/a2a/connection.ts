import { type Connection, firstOf } from "../driver";
import { secretsOf } from "./call-agent";
import { cancelTask, type Endpoint, getTask, sendMessage, subscribe } from "./client";
import { SKILL_ROUTING } from "./extensions";
import { findTaskOf, listTasksAt } from "./list-tasks";
import { readPushed, registerPush, unregisterPush } from "./push";
import { redactorFor } from "./redact";

export function a2aConnection(to: Endpoint, canStream: boolean): Connection {
  return {
    tenant: to.route.tenant,
    canStream,
    canListTasks: to.route.version !== "0.3",
    routesSkills: to.extensions.includes(SKILL_ROUTING),

    send: (message, { stream }, signal) => sendMessage(to, message, stream, signal),
    cancel: (taskId, signal) => firstOf(cancelTask(to, taskId, signal)),
    getTask: (taskId, signal) => getTask(to, taskId, signal),
    subscribe: (taskId, signal) => subscribe(to, taskId, signal),
    listTasks: (query, signal) => listTasksAt(to, query, signal),
    findTaskOf: (message, signal) => findTaskOf(to, message, signal),

    registerPush: (target, signal) => registerPush(to, target, signal),
    unregisterPush: (target, signal) => unregisterPush(to, target, signal),
    async readPush(body, token) {
      const secrets = secretsOf((await to.access?.()) ?? {});
      return readPushed(redactorFor([token, ...secrets]).content(body));
    },
  };
}

import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { cardFor } from "../../e2e/support/loopback";

/** One task at the agent. It says only what the scenario tells it to, and at little cost to the shared machine. */
class Job {
  id = randomUUID();
  status = { state: "TASK_STATE_WORKING", timestamp: new Date().toISOString() };
  history = [];
  /** All that it has streamed, which Taskbay must end up with. */
  text = "";
  chunks = 0;
  stream = null;

  get snapshot() {
    const { id, status, history, text } = this;
    return {
      id,
      contextId: id,
      status,
      history,
      artifacts: text ? [{ artifactId: "out", parts: [{ text }] }] : [],
    };
  }

  listen(response, callId) {
    this.envelope = `data: {"jsonrpc":"2.0","id":${JSON.stringify(callId)},"result":`;
    this.stream = response.writeHead(200, { "content-type": "text/event-stream" });
    response.once("close", () => this.stream === response && (this.stream = null));
    this.#emit({ task: this.snapshot });
  }

  /** Streams a chunk of its artifact. False means that the reader lags, until `stream` emits `drain`. */
  say(text) {
    this.text += text;
    const artifact = { artifactId: "out", parts: [{ text }] };
    return this.#emit({
      artifactUpdate: { taskId: this.id, contextId: this.id, artifact, append: ++this.chunks > 1 },
    });
  }

  /** Any state but WORKING ends the stream. */
  enter(state, message) {
    this.status = { state: `TASK_STATE_${state}`, message, timestamp: new Date().toISOString() };
    const flowing = this.#emit({
      statusUpdate: { taskId: this.id, contextId: this.id, status: this.status },
    });
    if (state !== "WORKING") this.stream?.end();
    return flowing;
  }

  #emit(event) {
    return this.stream?.write(`${this.envelope}${JSON.stringify(event)}}\n\n`) ?? true;
  }
}

/** Any number of A2A 1.0 agents on one loopback port. It emits `message` with the job, for each that it gets. */
class Agents extends EventEmitter {
  /** By the text of their first message. */
  jobs = new Map();
  /** How often each method was called. */
  calls = {};
  #byId = new Map();
  server = createServer((request, response) =>
    this.#serve(request, response).catch(() => response.destroy()),
  );

  cardUrl(name) {
    return `http://127.0.0.1:${this.server.address().port}/${name}/agent-card.json`;
  }

  async #serve(request, response) {
    const answer = (body) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
    const [, name] = request.url.split("/");
    if (request.method === "GET")
      return answer(cardFor(new URL("rpc", this.cardUrl(name)), { name, capabilities: { streaming: true } }));

    const { id, method, params } = JSON.parse(await text(request));
    this.calls[method] = (this.calls[method] ?? 0) + 1;
    const reply = (outcome) => answer({ jsonrpc: "2.0", id, ...outcome });
    if (method === "ListTasks") return reply({ result: this.#list(name, params) });
    const { message } = params;
    const job =
      message && !message.taskId ? this.#open(name, message) : this.#byId.get(message?.taskId ?? params.id);
    if (!job) return reply({ error: { code: -32001, message: "Task not found" } });
    if (message) job.history.push(message);
    if (method === "GetTask") return reply({ result: job.snapshot });
    if (method === "SendMessage") reply({ result: { task: job.snapshot } });
    else job.listen(response, id);
    if (message) this.emit("message", job);
  }

  #open(agent, message) {
    const job = Object.assign(new Job(), { agent });
    this.#byId.set(job.id, job);
    this.jobs.set(message.parts[0].text, job);
    return job;
  }

  #list(agent, { statusTimestampAfter = "", pageSize = 50, pageToken }) {
    const since = Date.parse(statusTimestampAfter) || 0;
    const changed = [...this.#byId.values()].filter(
      (job) => job.agent === agent && Date.parse(job.status.timestamp) >= since,
    );
    const start = Number(pageToken || 0);
    const tasks = changed
      .reverse()
      .slice(start, start + pageSize)
      .map(({ id, status }) => ({ id, contextId: id, status }));
    return { tasks, nextPageToken: start + pageSize < changed.length ? String(start + pageSize) : "" };
  }
}

export async function startAgents(stage) {
  const agents = new Agents();
  await once(agents.server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  stage.defer(() => agents.server.close().closeAllConnections());
  return agents;
}

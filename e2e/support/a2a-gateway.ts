import { randomUUID } from "node:crypto";
import { createParser } from "eventsource-parser";
import { expect } from "vitest";
import { serveCall, serveCard } from "@/lib/gateways/a2a/serve";
import { openWithCallers } from "./calls";
import { runUntil } from "./drain";
import { task as remoteTask } from "./wire";

export const userSays = (text, more) => ({
  messageId: randomUUID(),
  role: "ROLE_USER",
  parts: [{ text }],
  ...more,
});

/** A client of the A2A gateway, with no HTTP server between them. */
class GatewayClient {
  constructor({ agent, token, tokenId }) {
    Object.assign(this, { agent, token, tokenId });
  }

  request(init) {
    const headers = { authorization: `Bearer ${this.token}`, ...init?.headers };
    return new Request("http://127.0.0.1/", { ...init, headers });
  }

  card(headers) {
    return serveCard(this.request({ headers }), this.agent.id);
  }

  post(body, init) {
    const text = typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body });
    return serveCall(this.request({ method: "POST", body: text, ...init }), this.agent.id);
  }

  /** The result, or `{ error }`. */
  async call(method, params) {
    const { result, error } = await (await this.post({ method, params })).json();
    return result ?? { error };
  }

  /** Without blocking. Gives the task, or `{ error }`. */
  async send(message) {
    const answer = await this.call("SendMessage", { message, configuration: { returnImmediately: true } });
    return answer.task ?? answer;
  }

  get({ id }, more) {
    return this.call("GetTask", { id, ...more });
  }

  until(task, state, words = "") {
    return runUntil(async () => {
      const seen = await this.get(task);
      expect(seen.status.state).toBe(state && `TASK_STATE_${state}`);
      expect(seen.status.message?.parts[0].text ?? "").toContain(words);
      return seen;
    });
  }

  /** `events` fills as they come, and `ended` says when there are no more. */
  stream(method, params, init) {
    const stream = { events: [], ended: false };
    const onEvent = ({ data }) => stream.events.push(JSON.parse(data).result ?? JSON.parse(data));
    const parser = createParser({ onEvent });
    void this.post({ method, params }, init).then(async ({ body }) => {
      for await (const text of body.pipeThrough(new TextDecoderStream())) parser.feed(text);
      stream.ended = true;
    });
    stream.end = () => runUntil(() => (expect(stream.ended).toBe(true), stream.events));
    return stream;
  }

  /** Starts a task, which a polled agent answers in this state. `task` is also the handle that `bay` takes. */
  async answered(state, { sent, ...more } = {}) {
    const task = await this.send(userSays("Go", sent));
    const call = await this.agent.next("send");
    this.agent.task = remoteTask(state, { history: [call.message], ...more });
    call.answer({ task: this.agent.task });
    await runUntil(async () => expect((await this.get(task)).status.state).not.toBe("TASK_STATE_SUBMITTED"));
    return { task, call };
  }
}

/** `openWithCallers`, with clients of the A2A gateway. */
export function openWithGateway(options) {
  const bay = openWithCallers(options);
  bay.clientOf = async (agent, member) => new GatewayClient(await bay.callerOf(agent, member));
  /** Of a new agent, which is polled unless its card says otherwise. */
  bay.client = async (card) => bay.clientOf(await bay.connect({ streaming: false, ...card }));
  return bay;
}

import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serveLoopback } from "../../support/loopback";

/** The call to make after being `told` these. One with `until` is repeated until it is answered with that text. */
export async function nextCall(calls, told) {
  let [at, isRepeat] = [0, false];
  for (const answer of told) {
    isRepeat = !answer.includes(calls[at].until ?? "");
    if (!isRepeat) at++;
  }
  if (isRepeat) await sleep(1000);
  return calls[at];
}

/**
 * A model that makes the tool `calls`, each `{ name, args }`, one in each turn, and then says "done". `results` holds
 * what the agent told it about each, as text, and `lastRequest` all that it was sent. `api` is one provider's wire format.
 */
async function startModel(api, calls) {
  const model = { results: [], lastRequest: null };
  const server = await serveLoopback(async (request, response) => {
    if (request.method !== "POST" || !api.path.test(request.url)) return response.writeHead(404).end("{}");
    const body = await json(request);
    // Agents also ask for titles and summaries, and offer no tools then.
    const isTurn = body.tools?.length > 0;
    if (isTurn) Object.assign(model, { lastRequest: body, results: api.resultsIn(body).map(asText) });
    const { until: _, ...next } = (isTurn && (await nextCall(calls, model.results))) || {};
    const call = next.name && { id: `call_${model.results.length}`, ...next };

    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.answer(call, `answer_${server.seen.requests.length}`))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  return Object.assign(model, { origin: server.origin, port: server.port, close: server.close });
}

const asText = (result) => (typeof result === "string" ? result : JSON.stringify(result));

const ANTHROPIC = {
  path: /^\/v1\/messages(\?|$)/,
  resultsIn: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => content),
  answer(call, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: call.id, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "done" },
        ];
    return [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const OPENAI_RESPONSES = {
  path: /\/responses$/,
  resultsIn: ({ input }) =>
    input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => output),
  answer(call, id) {
    const item = call
      ? {
          type: "function_call",
          call_id: call.id,
          name: call.name,
          namespace: call.namespace,
          arguments: JSON.stringify(call.args),
        }
      : { type: "message", role: "assistant", id, content: [{ type: "output_text", text: "done" }] };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const GEMINI = {
  path: /:streamGenerateContent/,
  resultsIn: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => functionResponse?.response ?? []),
  answer: (call) => [
    {
      candidates: [
        {
          content: { role: "model", parts: [call ? { functionCall: call } : { text: "done" }] },
          finishReason: "STOP",
        },
      ],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    },
  ],
};

export const startAnthropicModel = (calls) => startModel(ANTHROPIC, calls);
export const startOpenAiModel = (calls) => startModel(OPENAI_RESPONSES, calls);
export const startGeminiModel = (calls) => startModel(GEMINI, calls);

/** Points Claude Code, or the Agent SDK that wraps it, at the scripted model and at nothing else. */
export const claudeEnvironment = (model) => ({
  ANTHROPIC_BASE_URL: model.origin,
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_TELEMETRY: "1",
});
